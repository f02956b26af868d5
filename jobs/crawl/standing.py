"""The policy of a selective crawl that fetches nothing: the last run's choices stand."""

from collections.abc import Callable

from webmill.crawl.tables import NAVIGATION, PROBES, VERDICTS
from webmill.engine import Plan
from webmill.focus.settings import HiddenSettings

from .forms import WIDEN
from .policy import Policy
from .sift import JUDGED, Selective


class Standing(Selective):
    passes_on = True

    def prepare(self, walk: Callable[[Policy], Plan]) -> Plan:
        if self.run.settings(HiddenSettings).is_on:
            yield WIDEN

    def judge(self) -> Plan:
        for table in (NAVIGATION, PROBES):
            self.run.bind(table, self.run.previous(table))
        self.run.bind(JUDGED, self.run.previous(VERDICTS))
        yield from ()
