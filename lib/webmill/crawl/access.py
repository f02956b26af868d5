"""What an intranet needs: credentials and proxies from the environment, and its authority."""

import os
import re
import ssl
from base64 import b64encode
from collections import defaultdict
from functools import cache
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore

from webmill import urls
from webmill.crawl.buckets import without_port
from webmill.crawl.settings import CrawlSettings
from webmill.errors import WebmillError

LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")


def secret_headers(settings: CrawlSettings) -> dict[str, dict[str, str]]:
    """The headers for each origin. Those for HTTP also go to HTTPS, but never the reverse."""
    headers: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for written, name, variable in map(str.split, sorted(settings.credentials)):
        value = os.environ.get(variable, "").strip()
        if not value or not value.isprintable():
            raise WebmillError(
                f"crawl.credentials needs one line of text in the environment variable {variable}"
            )
        if name.lower() == "basic":
            name, value = "Authorization", f"Basic {b64encode(value.encode()).decode()}"
        origin = urls.origin_of(urls.seed_url(written))
        for each in (origin, origin.replace("http://", "https://")):
            headers[each][name.title()] = value
    return dict(headers)


class Proxies:
    """Follows http_proxy, https_proxy and no_proxy. A proxy cannot reach our loopback."""

    def __init__(self) -> None:
        self._variables: dict[str, str] = getproxies_environment()

    def for_origin(self, origin: str) -> str | None:
        scheme, _, host = origin.partition("://")
        proxy = self._variables.get(scheme)
        if not proxy or LOOPBACK.fullmatch(without_port(host)):
            return None
        if proxy_bypass_environment(host, self._variables):
            return None
        if not (address := urls.normalise(proxy := proxy if "://" in proxy else f"http://{proxy}")):
            raise WebmillError(f"{scheme}_proxy must be an http or https URL")
        return proxy if "@" in proxy else address


@cache
def tls_context(ca_file: str) -> ssl.SSLContext:
    context = ssl.create_default_context()
    try:
        context.load_verify_locations(ca_file)
    except OSError as error:
        cause = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise WebmillError(f"cannot read crawl.ca_file {ca_file}: {cause}") from None
    return context
