"""Hand a run the user's labels and taxonomy, so that a fault in them stops it before any fetch."""

from webmill.categories import tables
from webmill.engine.driver import Driver
from webmill.errors import WebmillError
from webmill.settings import Settings
from webmill.store.parts import read_parts
from webmill.store.writer import Writer

STAND_INS = {
    tables.GIVEN_LABELS: tables.LABELS.only("id", "category"),
    tables.GIVEN_TAXONOMY: tables.TAXONOMY,
    tables.GIVEN_NAMES: tables.CATEGORY_NAMES,
}


def put_labels(driver: Driver, settings: Settings, writer: Writer) -> None:
    """`forget` and `verify` read no source, and must work even if these files are gone."""
    chosen = settings.categories
    if not (chosen.labels or chosen.taxonomy):
        return
    from webmill.sources.labels import read_labels, read_taxonomy

    given = {}
    try:
        if chosen.labels:
            given[tables.GIVEN_LABELS] = read_labels(chosen.labels)
        if chosen.taxonomy:
            hierarchy, given[tables.GIVEN_NAMES] = read_taxonomy(chosen.taxonomy)
            given[tables.GIVEN_TAXONOMY] = hierarchy.as_table()
    except WebmillError:
        if settings.refresh.read:
            raise
        for table, stored in STAND_INS.items():
            rows = read_parts(writer.folder, stored, writer.previous.tables.get(stored.name, []))
            given[table] = rows.rename_columns(list(table.columns))
    for table, rows in given.items():
        driver.put(table, rows)
