"""The steps that find which pages are labelled, and choose the examples among them."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import distinct_rows, encode
from webmill.categories import labelling
from webmill.categories.directory import read_directory
from webmill.categories.hierarchy import Hierarchy
from webmill.categories.settings import CategorySettings
from webmill.categories.tables import GIVEN_LABELS, GIVEN_TAXONOMY, LABELS, NO_CATEGORY, TAXONOMY
from webmill.engine import STRING, Plan, Run, Step, Table, Task
from webmill.engine.settings import EngineSettings
from webmill.errors import WebmillError
from webmill.graph.tables import LINKS, REDIRECTS
from webmill.index.tables import PAGES, TERMS
from webmill.kernel import Array
from webmill.sources.columns import column_name

MAX_CATEGORIES = 50_000

HEADS = PAGES.only("id", "url", "title")
LISTS = replace(LINKS.only("source", "target", "anchor"), name="directory_links", scratch=True)
SYMBOLIC = Table("symbolic_links", {"link": STRING, "target": STRING}, scratch=True)
WANTED = Table("wanted_labels", {**GIVEN_LABELS.columns, "spelling": STRING}, scratch=True)
FOUND = Table("found_labels", {**LABELS.columns, "page": STRING}, optional=("page",), scratch=True)
KIN = Table("kinship", dict.fromkeys(["id", "site", "title"], pa.int64()), scratch=True)
EXAMPLES = Table(
    "category_examples", {"id": STRING, "category": STRING, "fold": pa.int8()}, scratch=True
)
CLASSES = Table("classes", {"category": STRING}, scratch=True)
"""The categories that pages can be filed in, in order. Later steps know them by their rows."""


def links_of_lists(links: pa.Table, task: Task) -> pa.Table:
    return links.filter(pc.starts_with(links["source"], task.params["directory"]))


def spell_labels(given: pa.Table, task: Task) -> pa.Table:
    """A label may name its page by any spelling of its URL, or by one that redirects to it."""
    if len(lists := task.read(LISTS)):
        listed, symbolic = read_directory(lists, task.params["directory"])
        task.emit(SYMBOLIC, {"link": list(symbolic), "target": list(symbolic.values())})
        given = pa.concat_tables([given, listed])
    spellings = labelling.spellings_of(given["page"], task.read(REDIRECTS))
    return given.append_column("spelling", spellings)


def match_labels(pages: pa.Table, task: Task) -> pa.Table:
    def labelled(rows: Array, categories: pa.Array) -> pa.Table:
        return pages.take(rows).append_column("category", categories)

    settings, wanted = task.settings(CategorySettings), task.read(WANTED)
    rows = labelling.rows_named(wanted["page"], wanted["spelling"], pages)
    ours = wanted.filter(rows >= 0)
    found = [labelled(rows[rows >= 0], ours["category"]).append_column("page", ours["page"])]
    if (name := column_name(settings.column)) in {*task.schemas(HEADS)[0].names} - {"blocks"}:
        cells = task.read(Table(PAGES.name, {name: STRING}))[name]
        found.append(labelled(*labelling.in_cells(cells)))
    if settings.folders:
        found.append(labelled(*labelling.in_folders(pages, settings.folders)))
    task.emit(KIN, labelling.kinship(pages))
    return pa.concat_tables(map(FOUND.conform, found))


def gather_labels(found: pa.Table, task: Task) -> None:
    from webmill.categories.examples import choose_examples

    wanted = task.read(WANTED)
    strangers = wanted.filter(pc.invert(pc.is_in(wanted["page"], found["page"])))
    for page in sorted(set(strangers["page"].to_pylist())):
        task.skip(page, "label for a page that is not in the store")

    codes, written = encode(found["category"])
    if len(written) > MAX_CATEGORIES:
        raise WebmillError(
            f"the labels name {len(written):,} categories; the limit is {MAX_CATEGORIES:,}"
        )
    given = Hierarchy.from_table(task.read(GIVEN_TAXONOMY))
    paths = {*given.categories, *written.to_pylist()} - {NO_CATEGORY}
    symbolic = dict(zip(*task.read(SYMBOLIC).to_pydict().values(), strict=True))
    hierarchy = Hierarchy(paths, symbolic | given.links)
    task.emit(TAXONOMY, hierarchy.as_table())

    categories = pa.array(map(hierarchy.canonical, written.to_pylist()), STRING).take(codes)
    labels = found.select(["id", "url"]).append_column("category", categories)
    labels = distinct_rows(labels).sort_by([("id", "ascending"), ("category", "ascending")])
    task.emit(LABELS, labels)
    if task.params["by_names"]:
        task.emit(CLASSES, {"category": hierarchy.categories})
    elif len(labels):
        examples = choose_examples(labels, task.read(KIN), task.params["max_examples"])
        task.count("labels not learnt from", len(labels) - len(examples))
        task.emit(EXAMPLES, examples)
        task.emit(CLASSES, {"category": pc.unique(examples["category"]).sort()})


LIST = Step("list", reads=LINKS.only(*LISTS.columns), map=links_of_lists, writes=[LISTS])
SPELL = Step(
    "spell",
    reads=GIVEN_LABELS,
    partitions=1,
    reduce=spell_labels,
    shared=[LISTS, REDIRECTS],
    writes=[WANTED, SYMBOLIC],
)
MATCH = Step(
    "match", reads=HEADS, reduce=match_labels, aligned=[HEADS], shared=[WANTED], writes=[FOUND, KIN]
)
GATHER = Step(
    "gather",
    reads=FOUND,
    partitions=1,
    reduce=gather_labels,
    shared=[WANTED, SYMBOLIC, KIN, GIVEN_TAXONOMY],
    writes=[LABELS, TAXONOMY, EXAMPLES, CLASSES],
)
STEPS = (LIST, SPELL, MATCH, GATHER)


def find_labels(run: Run, directory: str, *, by_names: bool) -> Plan:
    if directory:
        yield LIST.using(directory=directory)
    if run.rows(GIVEN_LABELS) or run.rows(LISTS):
        yield SPELL.using(directory=directory)
    yield MATCH
    limit = min(run.settings(CategorySettings).max_examples, _examples_that_fit(run))
    yield GATHER.using(by_names=by_names, max_examples=limit)


def _examples_that_fit(run: Run) -> int:
    """In whole thousands, so that the sample does not move with each change in a file's size."""
    # One task learns, and takes about four times the room of its examples' terms.
    room = 0.6 * run.settings(EngineSettings).task_bytes * run.rows(TERMS) / max(run.size(TERMS), 1)
    return max(int(room) // 1000, 1) * 1000
