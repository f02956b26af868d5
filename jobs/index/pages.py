"""Store the documents as pages, in segments that are ranges of ids, writing only what changed."""

from collections import defaultdict
from collections.abc import Generator, Iterable

from webmill.engine import Counters, Job, Plan, Run, Step, named
from webmill.index import attributes
from webmill.index.tables import DOCUMENTS, ORIGINS, PAGES, SEGMENTS
from webmill.layout.settings import TemplateSettings
from webmill.layout.tables import OUTLINES, SAMPLES, TEMPLATES
from webmill.refresh.census import CENSUS, EARLIER_CENSUS, HELD
from webmill.refresh.settings import RefreshSettings

from ..layout.templates import EARLIER_OUTLINES, LEARN, OUTLINE, TAKE_SAMPLES
from ..sources.unchanged import EARLIER_ORIGINS
from . import survey
from .segment import EARLIER, STORE

ALERTS_SHOWN = 10


def plan(run: Run) -> Plan:
    sampled = yield from sample_without_collapses(run)
    run.bind(survey.EARLIER_SEGMENTS, run.previous(SEGMENTS))
    bind_overlapping(run, named("_overlap", (yield survey.CUT)))
    same_documents = has_same_documents(run, sampled)

    run.bind(OUTLINES, run.previous(OUTLINES))
    if not same_documents and (sampled["_outlined"] or run.parts(OUTLINES)):
        yield OUTLINE
    run.bind(TEMPLATES, [])
    yield TAKE_SAMPLES
    if run.parts(SAMPLES) and run.settings(TemplateSettings).learn:
        yield LEARN.step_for(run)
    same_templates = run.parts(TEMPLATES) == run.previous(TEMPLATES)

    if same_documents and same_templates:
        for table in EARLIER:
            run.bind(table, run.previous(table))
        run.unchanged()
    else:
        columns = attributes.column_kinds(named("_column", sampled))
        yield STORE.using(columns=columns, same_templates=same_templates)
    run.bind(DOCUMENTS, [])


def sample_without_collapses(run: Run) -> Generator[Step, Counters, Counters]:
    """Survey the documents. A source that has collapsed gets its earlier ones back."""
    accepts = run.settings(RefreshSettings).accept_changes
    run.bind(EARLIER_CENSUS, [] if accepts else run.previous(CENSUS))
    sampled = yield survey.SAMPLE
    counted = yield survey.COUNT
    if not (collapsed := dict(pair.split("\0") for pair in named("_collapsed", counted))):
        return sampled
    for source, fate in list(collapsed.items())[:ALERTS_SHOWN]:
        run.alert(f"{source} {fate}. {HELD}")
    run.bind(EARLIER_ORIGINS, run.previous(ORIGINS))
    yield survey.DROP_HELD.using(held=list(collapsed))
    yield survey.RESTORE_HELD.using(held=list(collapsed))
    sampled = yield survey.SAMPLE
    yield survey.COUNT
    return sampled


def has_same_documents(run: Run, sampled: Counters) -> bool:
    """Whether every document is unchanged, none has gone, and none lost its id to another."""
    before = [sum(part.rows for part in run.previous(table)) for table in (ORIGINS, PAGES)]
    counts = {sampled["_documents"], sampled["_unchanged"], *before}
    return len(counts) == 1 and run.parts(SEGMENTS) == run.previous(SEGMENTS)


def bind_overlapping(run: Run, pairs: Iterable[str]) -> None:
    """Each pair has the numbers of a new segment and of an earlier one that it overlaps."""
    overlaps = sorted(tuple(map(int, pair.split())) for pair in pairs)
    for table, overlapping in (EARLIER | {OUTLINES: EARLIER_OUTLINES}).items():
        by_segment = defaultdict(list)
        for part in run.previous(table):
            by_segment[part.partition].append(part)
        parts = [part._replace(partition=new) for new, old in overlaps for part in by_segment[old]]
        run.bind(overlapping, parts)


JOB = Job(
    *survey.STEPS,
    OUTLINE,
    TAKE_SAMPLES,
    *LEARN,
    STORE,
    plan=plan,
    needs=["crawl", "read"],
    writes=[*STORE.writes, SEGMENTS, CENSUS, OUTLINES, SAMPLES, TEMPLATES],
)
