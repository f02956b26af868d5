"""Steps that find the words which may be keywords."""

from collections.abc import Generator

import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import sums_by, whole
from webmill.engine import STRING, Counters, Run, Step, Table, Task, count_each
from webmill.engine.job import named
from webmill.index.tables import PAGES, TERMS, VOCABULARY
from webmill.mining.candidates import count_by_language, judge_words, least_df
from webmill.mining.settings import TermsetSettings
from webmill.mining.tables import CANDIDATES
from webmill.text.languages import language_codes, languages_of
from webmill.text.settings import TextSettings

from ..copies.texts import TEXTS, read_main_texts

WEIGHTS = TERMS.only("id", "terms", "weights")
DECLARED = PAGES.only("language")
LANGUAGES = Table("prose_languages", {"language": STRING}, repetitive=("language",), internal=True)
"""What each page is written in. Translations often declare the language of their originals."""
_FOREIGN = {"term": STRING, "language": STRING, "df": pa.int64()}
FOREIGN_SHARES = Table("foreign_shares", _FOREIGN, scratch=True)
FOREIGN = Table("foreign_terms", _FOREIGN, scratch=True)
"""The terms of the pages that are not in the collection's main language."""

MIN_PAGES_OF_LANGUAGE = 3  # fewer are likely to be mistaken, and count with the main one


def find_languages(pages: pa.Table, task: Task) -> dict[str, pa.Array]:
    texts = read_main_texts(task).fill_null("")
    detected = languages_of(texts, pa.nulls(len(pages), STRING))
    codes = language_codes(pc.coalesce(detected, pages["language"]), task.settings(TextSettings))
    count_each(codes, task, "_language ")
    return {"language": codes}


def count_foreign_terms(pages: pa.Table, task: Task) -> pa.Table | None:
    codes = whole(pages["language"])
    is_foreign = pc.is_in(codes, pa.array(task.params["foreign"], STRING))
    if not is_foreign.true_count:
        return None
    return count_by_language(task.read(WEIGHTS).filter(is_foreign), codes.filter(is_foreign))


def add_up(shares: pa.Table, task: Task) -> pa.Table:
    return sums_by(shares, "term", "language").filter(pc.field("df") >= task.params["least"])


def drop_rarest(vocabulary: pa.Table, task: Task) -> pa.Table:
    return vocabulary.filter(pc.field("main_df") >= task.params["least"])


def judge(vocabulary: pa.Table, task: Task) -> pa.Table:
    pages, settings = dict(task.params["pages"]), task.settings(TermsetSettings)
    return judge_words(vocabulary, task.read(FOREIGN), pages, settings)


SURVEY = Step(
    "languages", reads=DECLARED, reduce=find_languages, aligned=[TEXTS], writes=[LANGUAGES]
)
COUNT = Step(
    "foreign",
    reads=LANGUAGES,
    reduce=count_foreign_terms,
    aligned=[WEIGHTS],
    writes=[FOREIGN_SHARES],
)
TOTAL = Step("total", reads=FOREIGN_SHARES, key="term", reduce=add_up, writes=[FOREIGN])
JUDGE = Step(
    "judge",
    reads=VOCABULARY,
    map=drop_rarest,
    key="word",
    reduce=judge,
    shared=[FOREIGN],
    writes=[CANDIDATES],
)
STEPS = (SURVEY, COUNT, TOTAL, JUDGE)


def find_candidates(run: Run) -> Generator[Step, Counters, None]:
    sizes = named("_language", (yield SURVEY))
    main, *others = sorted(sizes, key=lambda code: (-sizes[code], code)) or ["en"]
    foreign = {code: sizes[code] for code in others if sizes[code] >= MIN_PAGES_OF_LANGUAGE}
    least = least_df(run.rows(TERMS), run.settings(TermsetSettings))
    if foreign:
        yield COUNT.using(foreign=list(foreign))
        yield TOTAL.using(least=least)
    pages = [(main, run.rows(TERMS) - sum(foreign.values())), *foreign.items()]
    yield JUDGE.using(least=least, pages=pages)
