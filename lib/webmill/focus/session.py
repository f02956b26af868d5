"""The searches of one hidden-web crawl: which were made, and which pages of results are awaited."""

import re
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel

from webmill.crawl.messages import FORBIDDEN, Request
from webmill.crawl.tables import Kind
from webmill.focus import listings
from webmill.focus.listings import NONSENSE, Listing
from webmill.focus.markup import Markup
from webmill.focus.searches import Search, Values
from webmill.focus.settings import HiddenSettings
from webmill.html.errors import UnreadableError

JSON = re.compile(rb"(\xef\xbb\xbf)?\s*[{\[]")
MAX_FAILURES = 5  # searches in a row


class Probe(BaseModel):
    """One search. As in the table `probes`."""

    query: str
    values: str
    url: str
    requests: int = 0
    results: int = 0
    accepted: int = 0
    fault: str | None = "not requested"
    search: int
    template: str


class Awaited(BaseModel):
    probe: int
    page: int = 1
    results: list[str] = []
    """Those of its earlier pages."""


class Session(BaseModel):
    rows: Values
    searches: list[Search] = []
    probes: list[Probe] = []
    awaited: dict[str, Awaited] = {}

    def ask_nonsense(self, settings: HiddenSettings) -> list[Request]:
        """Learn what each site shows when it finds nothing, if a search is left over for more."""
        blanks = [(n, search.blank) for n, search in enumerate(self.searches) if search.blank]
        if settings.results or len(blanks) >= settings.max_queries:
            return []
        return [self._submit(number, blank, NONSENSE, {}, settings) for number, blank in blanks]

    def ask(self, terms: Iterable[str], settings: HiddenSettings) -> list[Request]:
        """Submit each term with each row of values to each site, as far as the budget goes."""
        requests = []
        for term in terms:
            for place, row in enumerate(self.rows):
                for number, search in enumerate(self.searches):
                    if len(self.probes) < settings.max_queries and not search.is_closed:
                        template = search.templates[place]
                        requests.append(self._submit(number, template, term, row, settings))
        return requests

    def close_failing(self) -> None:
        """Call this when nothing is under way."""
        self.awaited = {}
        for number, search in enumerate(self.searches):
            faults = [probe.fault for probe in self.probes if probe.search == number]
            latest = faults[-MAX_FAILURES:]
            is_down = len(latest) == MAX_FAILURES and all(latest) and "HTTP 404" not in latest
            search.is_closed = is_down or latest[-1:] == [FORBIDDEN]

    def read(
        self, answer: dict[str, Any], settings: HiddenSettings
    ) -> tuple[list[str], list[Request]]:
        """The results in an awaited response, and the request for the rest of them."""
        awaited = self.awaited.pop(url := answer["url"])
        probe = self.probes[awaited.probe]
        search = self.searches[probe.search]
        probe.requests += answer["status"] is not None
        probe.fault = answer["reason"]
        if probe.query == NONSENSE and url == probe.url:
            search.redirects = bool(answer["location"])
        if location := answer["location"]:
            if search.redirects or location.partition("?")[0] == url.partition("?")[0]:
                self.awaited[location] = awaited
                return [], [
                    Request(location, answer["kind"], answer["depth"], url, answer["hops"] + 1)
                ]
            listing = Listing([location], None)
        else:
            listing = self._listing(answer, probe, awaited.page, settings)

        earlier = set(awaited.results)
        results = [one for one in dict.fromkeys(listing.results) if one not in earlier]
        probe.results += len(results)
        onward = listing.next
        if "{page}" in probe.template or "{offset}" in probe.template:
            onward = search.url(probe.template, probe.query, awaited.page + 1, probe.results)
        has_more = onward and (results or (settings.index_answers and listing.next))
        if not (onward and has_more) or awaited.page >= settings.max_result_pages:
            return results, []
        listed = awaited.results + results
        self.awaited[onward] = Awaited(probe=awaited.probe, page=awaited.page + 1, results=listed)
        return results, [Request(onward, answer["kind"], answer["depth"], url)]

    def _listing(
        self, answer: dict[str, Any], probe: Probe, page: int, settings: HiddenSettings
    ) -> Listing:
        body, search = answer["body"], self.searches[probe.search]
        try:
            if body is not None and JSON.match(body):
                if probe.query != NONSENSE:
                    return listings.read_json(body, answer["url"], settings)
            elif body is not None:
                markup = Markup(body, answer["content_type"], answer["url"])
                if probe.query != NONSENSE:
                    return listings.read_html(markup, search, probe.query, page, settings)
                search.menu = [link[:2] for link in listings.links_of(markup)]
        except UnreadableError as error:
            probe.fault = str(error)
        return Listing([], None)

    def _submit(
        self, search: int, template: str, term: str, row: dict[str, str], settings: HiddenSettings
    ) -> Request:
        url = self.searches[search].url(template, term)
        values = ", ".join(f"{column}={value}" for column, value in row.items())
        self.awaited[url] = Awaited(probe=len(self.probes))
        self.probes.append(
            Probe(query=term, values=values, url=url, search=search, template=template)
        )
        is_indexed = settings.index_answers and term != NONSENSE
        return Request(url, Kind.PAGE if is_indexed else Kind.QUERY, 1, self.searches[search].page)
