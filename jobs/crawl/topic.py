"""Make a topic of the user's words and examples."""

import pyarrow as pa

from webmill.engine import Step, Task
from webmill.focus.settings import FocusSettings
from webmill.focus.tables import EXAMPLES, FREQUENCIES, TOPIC_TERMS
from webmill.focus.terms import add_frequencies, stemmer_of
from webmill.focus.topic import Topic, example_terms
from webmill.text.settings import TextSettings

MODEL = [TOPIC_TERMS, FREQUENCIES]


def count_example_terms(examples: pa.Table, task: Task) -> dict[str, object]:
    stemmer = stemmer_of(task.settings(TextSettings))
    examples = examples.sort_by([("id", "ascending"), ("text", "ascending")])
    terms = example_terms(examples, task.settings(FocusSettings), stemmer)
    task.emit(FREQUENCIES, add_frequencies(FREQUENCIES.empty(), pa.table(terms.frequencies())))
    rows, codes, counts = terms.bags
    return {"example": rows, "term": terms.names.take(codes), "count": counts}


def open_topic(task: Task) -> Topic:
    stemmer = stemmer_of(task.settings(TextSettings))
    return Topic(task.settings(FocusSettings), stemmer, *map(task.read, MODEL))


DESCRIBE = Step(
    "crawl.topic: describe", reads=EXAMPLES, partitions=1, reduce=count_example_terms, writes=MODEL
)
