"""Learn from the labelled pages, or from a taxonomy's names, and file all the others."""

import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import find_sorted
from webmill.categories import tables
from webmill.categories.hierarchy import Hierarchy
from webmill.categories.settings import CategorySettings
from webmill.crawl.settings import CrawlSettings
from webmill.engine import Counters, Job, Plan, Run, Step, Task
from webmill.engine.settings import EngineSettings
from webmill.errors import UsageError
from webmill.graph.tables import LINKS
from webmill.index.tables import PAGE_TEXT, PAGES, SEGMENTS
from webmill.text.settings import TextSettings

from . import best_pages, labels, links, mentions, text
from .labels import CLASSES
from .text import CHANCES, IDS


def match_names(pages: pa.Table, task: Task) -> pa.Table:
    from webmill.categories.filing import as_rows
    from webmill.categories.names import Names

    hierarchy = Hierarchy.from_table(task.read(tables.TAXONOMY))
    names = Names(task.read(tables.GIVEN_NAMES), hierarchy, task.settings(TextSettings))
    return as_rows(pages["id"], names.chances(names.mentions(pages)))


def file_segment(chances: pa.Table, task: Task) -> pa.Table:
    from webmill.categories.filing import file_pages

    pages = task.read(IDS)["id"]
    chances = mentions.outside_directory(chances, "id", task)
    labelled = task.read(tables.LABELS.only("id", "category"))
    labelled = labelled.filter(find_sorted(labelled["id"], pages) >= 0)
    categories = task.read(CLASSES)["category"]
    rows = file_pages(chances, categories, labelled, task.settings(CategorySettings))
    task.count("unfiled", len(pages) - len(pc.unique(rows["id"])))
    return rows


NAME = Step(
    "name",
    reads=PAGE_TEXT,
    reduce=match_names,
    shared=[tables.TAXONOMY, tables.GIVEN_NAMES],
    writes=[CHANCES],
)
FILE = Step(
    "file",
    reads=CHANCES,
    key="id",
    ranges=SEGMENTS,
    reduce=file_segment,
    aligned=[IDS],
    shared=[tables.LABELS, CLASSES],
    writes=[tables.CATEGORIES],
)


def plan(run: Run) -> Plan:
    settings, directory = run.settings(CategorySettings), run.settings(CrawlSettings).directory
    if not (settings.has_examples(directory) or settings.taxonomy):
        return
    if not run.has(SEGMENTS):
        raise UsageError(
            "categories needs a store's pages: use webmill run SOURCE --only categories"
        )
    by_names = settings.goes_by_names(directory)
    run.bind(tables.CATEGORY_NAMES, run.parts(tables.GIVEN_NAMES))
    yield from labels.find_labels(run, directory, by_names=by_names)
    if by_names:
        yield NAME
    elif run.rows(CLASSES) > 1:
        yield from learn(run, settings, directory)
    elif run.rows(CLASSES):
        run.note('nothing was learnt from one category: label others too, or some pages "-"')
    else:
        run.alert(f"no page is labelled by {_label_sources(settings, directory)}")
    if settings.per_category:
        yield best_pages.CHOOSE.using(directory=directory)
        yield best_pages.REGROUP
    yield FILE.using(directory=directory)


def learn(run: Run, settings: CategorySettings, directory: str) -> Plan:
    from webmill.categories.methods import method_of

    method = method_of(settings)
    if method.text:
        fields = sorted(method.text.indexing.fields)
        yield from mentions.gather_mentions(run, fields, directory)
        yield text.DESCRIBE.using(fields=fields)
        trained = yield text.TRAIN
        _note_accuracy(run, "by the pages themselves", trained)
        if not trained["_tested"]:
            run.note("the scores are not calibrated: label two pages or more in each category")
        yield text.APPLY
    if method.links and run.rows(LINKS):
        yield links.NUMBER.using(directory=directory, keeps_outer=method.links.follows_links_out)
    if run.size(links.EDGES) > run.settings(EngineSettings).task_bytes / 4:
        run.note("links were not used: they need a larger engine.task_bytes")
    elif run.rows(links.EDGES):
        if (weighed := (yield links.WEIGH))["_believed"]:
            _note_accuracy(run, "with their links", weighed)
        else:
            run.note("links did no better on held-out examples, and were not used")
    elif not method.text:
        run.note(f"{settings.method} files pages by their links, and there are none")


def _note_accuracy(run: Run, how: str, counted: Counters) -> None:
    if tested := counted["_tested"]:
        run.note(f"{counted['_right'] / tested:.1%} of {tested:,} held-out examples right, {how}")


def _label_sources(settings: CategorySettings, directory: str) -> str:
    named = {f"categories.{key}": getattr(settings, key) for key in ("labels", "column", "folders")}
    named["crawl.directory"] = directory
    return " or ".join(f"{key}={value}" for key, value in named.items() if value)


JOB = Job(
    *labels.STEPS,
    *mentions.STEPS,
    *text.STEPS,
    *links.STEPS,
    *best_pages.STEPS,
    NAME,
    FILE,
    plan=plan,
    needs=["terms", "links"],
    reads=[PAGES],
    writes=[
        *(tables.CATEGORIES, tables.LABELS, tables.TAXONOMY, tables.CATEGORY_NAMES),
        *(tables.CATEGORY_TERMS, tables.MODEL, tables.MODEL_KEYS),
    ],
)
