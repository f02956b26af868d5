"""Find each page's keywords, and fill its basket with those that termsets are mined from."""

import pyarrow as pa

from webmill.arrays import numbers
from webmill.engine import Job, Plan, Run, Step, Task
from webmill.errors import UsageError
from webmill.index.spans import analyse_pages
from webmill.index.tables import PAGE_TEXT, TERMS, VOCABULARY
from webmill.mining.keywords import RankedTerms
from webmill.mining.running_text import running_text
from webmill.mining.settings import TermsetSettings
from webmill.mining.tables import BASKETS, CANDIDATES, KEYWORDS
from webmill.mining.windows import windows_of
from webmill.text.settings import TextSettings

from .candidates import LANGUAGES, STEPS, WEIGHTS, find_candidates

KEYWORDS_OF_PAGE = 48


def choose_keywords(terms: pa.Table, task: Task) -> dict[str, object]:
    candidates, limit = task.read(CANDIDATES), task.settings(TermsetSettings).keywords
    is_telling, is_rare, is_frequent = (
        numbers(candidates[name]) for name in ("is_telling", "is_rare", "is_frequent")
    )
    ranked = RankedTerms(terms, candidates)
    words, weights = ranked.best(is_telling, KEYWORDS_OF_PAGE)
    task.emit(KEYWORDS, {"id": terms["id"], "words": words, "weights": weights})
    basket, _ = ranked.best(is_frequent & is_telling & is_rare if limit else is_frequent, limit)
    return {"id": terms["id"], "terms": basket}


def cut_windows(baskets: pa.Table, task: Task) -> pa.Table:
    candidates, width = task.read(CANDIDATES), task.settings(TermsetSettings).window
    segment = analyse_pages(task.read(PAGE_TEXT), task.settings(TextSettings))
    return windows_of(running_text(segment, candidates), candidates, baskets, width)


CHOOSE = Step(
    "choose", reads=WEIGHTS, reduce=choose_keywords, shared=[CANDIDATES], writes=[BASKETS, KEYWORDS]
)
CUT = Step(
    "windows",
    reads=BASKETS,
    reduce=cut_windows,
    aligned=[PAGE_TEXT],
    shared=[CANDIDATES],
    writes=[BASKETS],
)


def plan(run: Run) -> Plan:
    if run.settings(TermsetSettings).window and not run.has(PAGE_TEXT):
        raise UsageError("termsets.window needs the pages' text: give it to webmill run")
    yield from find_candidates(run)
    yield CHOOSE
    if run.settings(TermsetSettings).window:
        yield CUT


JOB = Job(
    *STEPS,
    CHOOSE,
    CUT,
    plan=plan,
    needs=["terms"],
    reads=[TERMS, VOCABULARY],
    writes=[KEYWORDS, BASKETS, CANDIDATES, LANGUAGES],
)
