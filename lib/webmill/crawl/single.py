"""Fetch one page as a crawl would, outside any crawl."""

from webmill.crawl.buckets import host_of, without_port
from webmill.crawl.fetcher import Fetcher
from webmill.crawl.host import Host
from webmill.crawl.messages import Request, Response
from webmill.crawl.scope import MAX_REDIRECTS
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import Kind
from webmill.errors import WebmillError


def fetch_page(url: str, settings: CrawlSettings) -> Response:
    """Follow redirects and obey robots.txt. Only the URL's own host may be a private one."""
    named, address = {without_port(host_of(url))}, url
    hosts: dict[str, Host] = {}
    answers: list[Response] = []

    async def keep(response: Response) -> None:
        if response.request.kind == Kind.PAGE:
            answers.append(response)

    for _ in range(MAX_REDIRECTS + 1):
        Fetcher([Request(address, Kind.PAGE)], hosts, settings).fetch(named, keep)
        if not answers:
            raise WebmillError(
                f"cannot fetch {url}: its server is too slow, or asks to be left alone"
            )
        if (answer := answers.pop()).is_page:
            return answer
        if not answer.location:
            raise WebmillError(f"cannot fetch {url}: {answer.reason}")
        address = answer.location
    raise WebmillError(f"cannot fetch {url}: too many redirects")
