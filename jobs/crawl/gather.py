"""Join the small parts that each round leaves, so that many rounds do not make many files."""

from dataclasses import replace

from webmill.crawl.tables import LOOSE_RESPONSES, RESPONSES, URL_LOG
from webmill.engine import Plan, Run, Step, Table
from webmill.graph.tables import ALIASES
from webmill.index.tables import DOCUMENTS
from webmill.section import MB

from .canonical import VARIANTS

MAX_SMALL_PARTS = 32
SMALL_BYTES = 1 * MB
STORED_BYTES = 16 * MB


def _gathering(table: Table, into: Table) -> Step:
    return Step(
        f"gather {table.name} into {into.name}",
        reads=replace(table, name="small_parts"),
        map=lambda rows, task: rows.combine_chunks(),
        appends=[into],
    )


JOIN = [_gathering(t, t) for t in (LOOSE_RESPONSES, URL_LOG, DOCUMENTS, VARIANTS, ALIASES)]
STORE = _gathering(LOOSE_RESPONSES, RESPONSES)
STEPS = (*JOIN, STORE)


def gather(run: Run, is_last: bool = False) -> Plan:
    if is_last or run.size(LOOSE_RESPONSES) >= STORED_BYTES:
        yield from _move(run, STORE, LOOSE_RESPONSES, 0)
    for step in JOIN:
        parts = run.parts(table := step.outputs[0])
        # Only the last parts are joined, which keeps the rows in their order.
        first = len(parts)
        while first and parts[first - 1].size < SMALL_BYTES:
            first -= 1
        if len(parts) - first > MAX_SMALL_PARTS:
            yield from _move(run, step, table, first)


def _move(run: Run, step: Step, table: Table, first: int) -> Plan:
    parts = run.parts(table)
    run.bind(table, parts[:first])
    run.bind(step.reads, parts[first:])
    yield step
    run.bind(step.reads, [])
