"""A frontier policy says which links the crawl follows, and which pages it keeps."""

from collections.abc import Callable, Generator
from importlib import import_module

from webmill.crawl.settings import CrawlSettings
from webmill.engine import Counters, Plan, Run, Step
from webmill.errors import UsageError
from webmill.focus.settings import FocusSettings, HiddenSettings, StructureSettings

from .parse import PARSE

Refill = Generator[Step, Counters, bool]


class Policy:
    """The plain crawl, which follows and keeps all. Its methods are parts of the crawl's plan.

    Whatever a policy puts in `discovered` must still pass the scope, robots.txt and the budgets.
    """

    parse = PARSE
    """The step that reads a round's responses."""
    passes_on = True
    """An unchanged page need not be parsed again."""

    def __init__(self, run: Run, buckets: int) -> None:
        self.run, self.buckets = run, buckets
        self.params: dict[str, object] = {"buckets": buckets, "round": 0, "code": run.code}
        self.parsed = Counters()
        """What that step has counted in all the rounds."""
        self.max_pages = run.settings(CrawlSettings).max_pages

    def prepare(self, walk: Callable[["Policy"], Plan]) -> Plan:
        """Before the seeds are fetched. `walk` crawls from `discovered` under another policy."""
        yield from ()

    def steer(self) -> Plan:
        """After each round has been parsed, and before `discovered` joins the queue."""
        yield from ()

    def refill(self) -> Refill:
        """When the queue is empty. Return False to end the crawl, True to be asked again."""
        yield from ()
        return False

    def conclude(self) -> Plan:
        """When `documents` is complete."""
        yield from ()

    def using(self, step: Step, **params: object) -> Step:
        return step.using(None, **self.params, **params)


def choose_policy(run: Run, buckets: int, is_offline: bool) -> Policy:
    focus = run.settings(FocusSettings)
    asked = {
        "focused.Focused": focus.has_topic,
        "structured.Structured": run.settings(StructureSettings).is_on,
        "hidden.Hidden": run.settings(HiddenSettings).is_on,
    }
    names = [name for name, is_on in asked.items() if is_on]
    if len(names) > 1:
        raise UsageError("a crawl takes only one of a focus topic, structure and hidden")
    if not names and not focus.has_filters:
        return Policy(run, buckets)
    chosen = "standing.Standing" if is_offline else next(iter(names), "sift.Selective")
    module, name = chosen.split(".")
    policy: Policy = getattr(import_module(f".{module}", __package__), name)(run, buckets)
    return policy
