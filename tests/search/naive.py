"""A generated collection, and a search engine for it that looks at every word of every page."""

import math
import random
from collections import Counter
from functools import cache
from itertools import pairwise

import Stemmer

# The forms of each group share a stem in one of the two languages, and not in the other.
FORMS = ["cheval", "chevaux", "mill", "mills", "milling", "grain", "grains", "oven"]
WORDS = FORMS + [f"w{n}" for n in range(150)]
STEMMERS = {"en": Stemmer.Stemmer("english"), "fr": Stemmer.Stemmer("french")}


def _pages():
    chance = random.Random(0)
    zipf = [1 / rank**1.3 for rank in range(1, len(WORDS) + 1)]

    def words(count):
        return " ".join(chance.choices(WORDS, zipf, k=count))

    return [
        {
            "id": f"{n:04}",
            "title": words(chance.randrange(3)),
            "text": words(chance.choice([1, 2, 5, 12, 40])),
            "language": chance.choice(["en", "en", "fr"]),
        }
        for n in range(700)
    ]


@cache
def stem(word, language):
    return STEMMERS[language].stemWord(word)


PAGES = _pages()
# None stands in the unused position after a title.
TERMS = [
    [
        word and stem(word, page["language"])
        for word in [*page["title"].split(), None, *page["text"].split()]
    ]
    for page in PAGES
]
LENGTHS = [len(terms) - 1 for terms in TERMS]


@cache
def counts(*words, only_title=False):
    """How often each page has the words in a row."""
    found = {}
    for n, (page, terms) in enumerate(zip(PAGES, TERMS, strict=True)):
        wanted = [stem(word, page["language"]) for word in words]
        terms = terms[: terms.index(None)] if only_title else terms
        found[n] = sum(terms[at : at + len(words)] == wanted for at in range(len(terms)))
    return +Counter(found)


def near(words, slop):
    found = set()
    for n, (page, terms) in enumerate(zip(PAGES, TERMS, strict=True)):
        wanted = Counter(stem(word, page["language"]) for word in words)
        if any(wanted <= Counter(terms[at : at + len(words) + slop]) for at in range(len(terms))):
            found.add(n)
    return found


def bm25(tfs, k1=1.2, b=0.75):
    """The score of each page, given the counts of each term of a query."""
    scores, average = Counter(), sum(LENGTHS) / len(PAGES)
    for term in tfs:
        idf = math.log(1 + (len(PAGES) - len(term) + 0.5) / (len(term) + 0.5))
        for n, tf in term.items():
            scores[n] += idf * tf * (k1 + 1) / (tf + k1 * (1 - b + b * LENGTHS[n] / average))
    return scores


def is_ranked(hits):
    return all((-a.score, a.id) < (-b.score, b.id) for a, b in pairwise(hits))
