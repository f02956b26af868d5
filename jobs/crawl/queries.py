"""When all the results so far are fetched, learn from them and choose the next terms."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import encode, first_rows, numbers, whole
from webmill.crawl.tables import DISCOVERED
from webmill.engine import Step, Task
from webmill.focus import expected_yield, word_collection
from webmill.focus.evidence import Evidence
from webmill.focus.session import Session
from webmill.focus.settings import HiddenSettings
from webmill.focus.tables import EXAMPLES, HITS, NEW_RESULTS, RESULTS, SESSION, WORDS
from webmill.focus.terms import stemmer_of
from webmill.focus.vocabulary import best_unasked, count_words, number_words
from webmill.text.settings import TextSettings

from .forms import load, save
from .parse import urgent

MAX_RESULTS = 50_000  # later ones are fetched, but teach nothing new


def choose_queries(saved: pa.Table, task: Task) -> None:
    session, settings = load(saved), task.settings(HiddenSettings)
    session.close_failing()
    task.emit(HITS, hits := task.read(HITS).combine_chunks())  # each round has left a part
    if settings.has_terms:
        terms = _learn_and_choose(session, hits, task)
    else:
        terms = [] if any(not probe.query for probe in session.probes) else [""]
    requests = session.ask(terms, settings)
    task.count("_asked", len(requests))
    task.emit(DISCOVERED, urgent(requests, task))
    save(session, task)


def _learn_and_choose(session: Session, hits: pa.Table, task: Task) -> list[str]:
    policy = task.settings(HiddenSettings).policy
    codes, listed = encode(hits["url"])
    earlier, known = task.read(RESULTS), whole(task.read(WORDS)["word"])
    examples = _examples(task) if not len(earlier) else NEW_RESULTS.empty()
    new = task.read(NEW_RESULTS).sort_by("url").slice(0, max(MAX_RESULTS - len(earlier), 0))
    finders = hits["probe"].take(first_rows(codes)).take(pc.index_in(new["url"], listed))
    probes = numbers(finders.fill_null(len(session.probes) - 1))

    added = pa.concat_tables([examples, new])
    numbered, new_words = number_words(added, known)
    added = RESULTS.conform(numbered | {"url": added["url"], "is_accepted": added["is_filed"]})
    results, words = pa.concat_tables([earlier, added]), pa.concat_arrays([known, new_words])
    rows = numbers(pc.index_in(results["url"], listed).fill_null(-1))
    evidence = Evidence.of(results, np.append(np.bincount(codes), 1)[rows], len(words))
    is_accepted = numbers(results["is_accepted"])

    latest = slice(len(results) - len(new), None)
    if policy == "yield":
        chances = expected_yield.chances(evidence)
        is_accepted[latest] = chances[latest] > 0.5
        weights = expected_yield.weigh(evidence, chances)
        count = max(len(session.probes) // expected_yield.QUERIES_PER_TERM, 1)
    else:
        is_accepted[latest] = word_collection.accept(policy, evidence, probes, is_accepted[latest])
        weights = word_collection.weigh(policy, evidence, is_accepted)
        count = word_collection.TERMS_PER_RANKING

    for number, accepted in enumerate(np.bincount(probes[is_accepted[latest]]).tolist()):
        session.probes[number].accepted += accepted
    task.emit(RESULTS, added.set_column(1, "is_accepted", [is_accepted[len(earlier) :]]))
    task.emit(WORDS, {"word": new_words})
    asked = [probe.query for probe in session.probes]
    return best_unasked(words, weights, asked, count, stemmer_of(task.settings(TextSettings)))


def _examples(task: Task) -> pa.Table:
    """As results without a URL, which the site files under the topic unless they are against it."""
    examples = task.read(EXAMPLES).sort_by([("id", "ascending"), ("text", "ascending")])
    columns = {"url": pa.repeat("", len(examples)), "is_filed": pc.invert(examples["is_counter"])}
    return NEW_RESULTS.conform(columns | count_words(examples))


CHOOSE = Step(
    "crawl.queries: choose",
    reads=SESSION,
    partitions=1,
    reduce=choose_queries,
    shared=[EXAMPLES, HITS, NEW_RESULTS, RESULTS, WORDS],
    writes=[SESSION, DISCOVERED, NEW_RESULTS, HITS],
    appends=[RESULTS, WORDS],
)
