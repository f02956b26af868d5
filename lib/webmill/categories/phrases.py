"""Find noun phrases: tag each word by its form and by the word before it, then chunk the tags.

nltk's trained taggers need a download, so these rules stand in. They know English; the words of
another language pass for nouns. Only distinct words are tagged, and distinct runs of tags chunked.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import encode, join, numbers
from webmill.index.spans import Segment
from webmill.kernel import Array
from webmill.table import STRING
from webmill.text.stop_words import STOP_WORDS

TAGS = ("NN", "JJ", "VB", "RB", "CD", "IN")
NOUN, ADJECTIVE, VERB, ADVERB, NUMBER, FUNCTION = range(len(TAGS))
GRAMMAR = "NP: {<JJ|NN>*<NN>}"
SIZES = (2, 3)

BEFORE_VERBS = "i we you he she they who can could may might must shall should will would"
VERBS = """
    get|make|take|give|know|think|say|see|want|need|seem|find|tell|ask|become|let|keep|include|
    contain|provide|allow|require|write|come|put|bring|believe
"""
# The last pattern that fits a word decides.
FORMS = [
    (ADJECTIVE, r"...(able|ible|ful|less|ous|ive|ical|ish|ial|ual|ed)$"),
    (ADJECTIVE, r"^(new|old|good|bad|big|small|large|high|low|long|short|great|first|last|best)$"),
    (NOUN, r"(eed|table|ariable|drive|rchive|fish|manual|material|tutorial)$"),
    (ADVERB, r"....ly$"),
    (NOUN, r"^(family|assembly|supply|anomaly|monopoly|butterfly)$"),
    (VERB, rf"^({''.join(VERBS.split())})s?$|^(said|got|made|took|went|gave|goes|says)$"),
    (NUMBER, r"^\d|^[a-z]$"),
    (FUNCTION, rf"^({'|'.join(sorted(STOP_WORDS))})$"),
]


def noun_phrases(
    segment: Segment, tokens: Array, pages: Array
) -> Iterator[tuple[pa.Array, Array, Array]]:
    """For each size: the phrases as terms, which one each find is, and its place among tokens."""
    spelling, extents = segment.tokens.spelling[tokens], segment.tokens.extents[tokens]
    gaps = segment.text[extents[:-1, 1].clip(max=len(segment.text) - 1)]
    # Any punctuation or line end between two words ends a phrase, and so no sentence is crossed.
    follows = (extents[1:, 0] == extents[:-1, 1] + 1) & np.isin(gaps, list(b" -"))
    follows &= pages[1:] == pages[:-1]
    tags = _tag(segment.tokens.strings, spelling, follows)
    terms = segment.term_of_spelling[spelling].astype(np.int64)
    for size in SIZES:
        count = max(len(tokens) - size + 1, 0)
        is_phrase = _is_phrase(size)[tuple(tags[n : n + count] for n in range(size))]
        for n in range(size - 1):
            is_phrase &= follows[n : n + count]
        places = np.flatnonzero(is_phrase)
        words = (segment.terms.take(terms[places + n]) for n in range(size))
        codes, phrases = encode(join(*words, separator=" "))
        yield phrases, codes, places


def _tag(words: pa.Array, spelling: Array, follows: Array) -> Array:
    by_form = np.full(len(words), NOUN, np.int8)
    for tag, pattern in FORMS:
        by_form[numbers(pc.match_substring_regex(words, pattern))] = tag
    tags = by_form[spelling]
    leads_to_verb = numbers(pc.is_in(words, pa.array(BEFORE_VERBS.split(), STRING)))
    tags[1:][follows & leads_to_verb[spelling[:-1]] & (tags[1:] <= ADJECTIVE)] = VERB
    return np.asarray(tags)


@cache
def _is_phrase(size: int) -> Array:
    """For each run of so many tags, whether the chunker takes it whole."""
    from nltk import RegexpParser, Tree

    parser = RegexpParser(GRAMMAR)
    parses = (parser.parse([("", tag) for tag in run]) for run in product(TAGS, repeat=size))
    whole = [len(parse) == 1 and isinstance(parse[0], Tree) for parse in parses]
    return np.reshape(whole, (len(TAGS),) * size)
