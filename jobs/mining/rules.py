"""Association rules, with their support, confidence and lift."""

import pyarrow as pa

from webmill.engine import Job, Plan, Run, Step, Task
from webmill.engine.settings import EngineSettings
from webmill.errors import WebmillError
from webmill.mining.rules import as_levels, rules_of, strongest_first
from webmill.mining.settings import RuleSettings, TermsetSettings
from webmill.mining.tables import BASKETS, RULES, TERMSETS

from .storing import SETS_IN_PART
from .termsets import STEPS, mine


def split_termsets(termsets: pa.Table, task: Task) -> None:
    settings, (levels, items) = task.settings(RuleSettings), as_levels(termsets)
    room = settings.max_rules
    for size in range(2, len(levels) + 1):
        found = []
        for rules in rules_of(levels[:size], task.params["baskets"], settings):
            found.append(rules)
            if (room := room - len(rules.support)) < 0:
                return task.count("_cut_size", size)
        for rules in strongest_first(found, SETS_IN_PART):
            task.emit(RULES, rules.as_table(items))
    return None


SPLIT = Step("split", reads=TERMSETS, partitions=1, reduce=split_termsets, writes=[RULES])


def plan(run: Run) -> Plan:
    stored = run.parts(TERMSETS)
    if not run.has(TERMSETS) or run.settings(TermsetSettings).kind != "frequent":
        yield from mine(run, "frequent")
    if run.size(TERMSETS) > run.settings(EngineSettings).shared_bytes:
        raise WebmillError(
            f"rules cannot be made of {run.rows(TERMSETS):,} termsets, which exceed "
            "engine.shared_bytes: raise termsets.min_support, or lower termsets.max_size"
        )
    if size := (yield SPLIT.using(baskets=run.rows(BASKETS)))["_cut_size"]:
        run.note(
            f"rules of {size} terms and more would exceed rules.max_rules: "
            "raise it, or rules.min_confidence"
        )
    run.bind(TERMSETS, stored)


JOB = Job(*STEPS, SPLIT, plan=plan, needs=["termsets"], reads=[BASKETS], writes=[RULES])
