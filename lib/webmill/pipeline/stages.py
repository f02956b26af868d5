"""The stages that a user can ask for, and the jobs that they take."""

from collections.abc import Sequence

from webmill.engine import registry
from webmill.errors import unknown

# Any job's name is a stage too.
STAGES = {"pages": ["links"], "index": ["postings", "anchors"], "ranks": ["pagerank"]}
DEFAULT_STAGES = ["index", "ranks", "termsets", "copies", "categories", "logs"]


def jobs_for(stages: list[str]) -> list[str]:
    known = {*STAGES, *registry.registered()}
    for stage in stages:
        if stage not in known and not stage.endswith(".py"):
            raise unknown("stage", stage, known)
    wanted = [job for stage in ["pages", *stages] for job in STAGES.get(stage, [stage])]
    return registry.with_needs(list(map(lasting_name, wanted)))


def lasting_name(stage: str) -> str:
    """A name that means the same from any working folder."""
    return registry.locate(stage).location if stage.endswith(".py") else stage


def listed(stages: str | Sequence[str]) -> list[str]:
    return [stages] if isinstance(stages, str) else list(stages)
