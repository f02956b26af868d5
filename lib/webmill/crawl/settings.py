"""What to crawl, and how gently."""

import re
from ipaddress import ip_network
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from webmill.section import MB, ONE_OR_MANY, Section

CREDENTIAL = re.compile(r"(https?://[^\s/@]+)/?\s+([\w-]+)\s+([A-Za-z_]\w*)", re.ASCII)
TRACKING = ["utm_*", "gclid", "dclid", "gbraid", "wbraid", "fbclid", "msclkid", "yclid", "igshid"]
TRACKING += ["mc_cid", "mc_eid", "mkt_tok", "_ga", "_gl", "_hsenc", "_hsmi"]
SESSIONS = ["jsessionid", "phpsessid", "aspsessionid*", "sessionid", "cfid", "cftoken", "oscsid"]
SESSIONS += ["zenid", ";sid", f"sid={'?' * 16}*"]  # a short ?sid= often names a story or a section


def _pattern(written: str) -> str:
    try:
        re.compile(written)
    except re.error as error:
        raise ValueError(f"{written!r} is no regular expression: {error}") from None
    return written


def _credential(written: str) -> str:
    if not CREDENTIAL.fullmatch(written):
        raise ValueError('write "ORIGIN HEADER VARIABLE", such as "https://wiki.test basic LOGIN"')
    return written


def _network(written: str) -> str:
    return str(ip_network(written, strict=False))


def _folder_url(written: str) -> str:
    """The folder of a page such as index.html. A last name without a dot is a folder itself."""
    if not written:
        return ""
    from webmill import urls

    if not (urls.is_web(written) and (url := urls.normalise(written))):
        raise ValueError("write an http or https URL")
    folder, _, name = url.partition("?")[0].rpartition("/")
    return f"{folder}/" if "." in name or not name else f"{folder}/{name}/"


Pattern = Annotated[str, AfterValidator(_pattern)]
Credential = Annotated[str, AfterValidator(_credential)]
Network = Annotated[str, AfterValidator(_network)]


class CrawlSettings(Section):
    heading = "crawl"
    paths = ("ca_file",)

    delay: float = Field(1.0, ge=0)
    """Seconds from one request to a host to the next. A longer Crawl-delay wins."""
    connections: int = Field(1, ge=1, le=256)
    """The most requests to one host at a time."""
    domain_rate: float = Field(8.0, ge=1)
    """All the hosts of one registered domain together get at most this many requests per delay."""
    contact: str = Field("", pattern=r"^[ -~]*$")
    """A URL or e-mail address for the User-Agent, so that a site's owner can reach you."""

    scope: Literal["folder", "host", "domain", "any"] = "folder"
    """Follow links in a seed's folder, on its host, in its registered domain, or anywhere."""
    directory: Annotated[str, AfterValidator(_folder_url)] = ""
    """The URL of a web directory, which must be a source too. The pages that it lists are fetched
    wherever they are, with those that they link to on their own hosts, and it labels them."""
    include: Annotated[list[Pattern], ONE_OR_MANY] = Field([])
    """Regular expressions. If there are any, a link must match one."""
    exclude: Annotated[list[Pattern], ONE_OR_MANY] = Field([])
    """Regular expressions that a link must not match."""
    drop_parameters: Annotated[list[str], ONE_OR_MANY] = Field(TRACKING + SESSIONS)
    """Parameters to take out of URLs: NAME or NAME=VALUE, with the wildcards * and ?.
    With ; in front, only where the parameter is in the path."""
    sitemaps: bool = True
    """Read the sitemaps that robots.txt names."""
    order: Literal["breadth", "depth", "best", "hybrid", "mondou"] = "breadth"
    """What is fetched first: the shallowest page, the link found last, the page with most links to
    it, best and breadth in turns, or the page with most links from other hosts."""

    max_pages: int = Field(1_000_000, ge=1)
    """Stop when this many pages are fetched."""
    max_host_pages: int | None = Field(None, ge=1)
    """The most pages from one host. By default only max_pages counts."""
    max_depth: int = Field(10_000, ge=0)
    """The most links between a seed and a page."""
    max_repeats: int = Field(4, ge=1)
    """How often one folder name may occur in a path."""
    max_same_text: int = Field(20, ge=1)
    """Links are followed from this many deeper copies of a page."""
    max_same_words: int = Field(2500, ge=1)
    """Links are followed from this many deeper pages that differ from one only in digits."""
    max_rechecks: int | None = Field(None, ge=0)
    """Ask again for only this many known pages, those that change often first. By default, all."""
    outage_days: float = Field(30, ge=0)
    """How long the last copy of a page stands in while its server fails."""
    max_outage_share: float = Field(0.5, ge=0, le=1)
    """If copies must stand in for more than this share of a host's pages, the run exits 1."""
    max_bytes: int = Field(32 * MB, ge=1)
    """The largest body, after unpacking."""
    timeout: float = Field(30.0, gt=0)
    """Seconds for a whole response."""
    retries: int = Field(2, ge=0, le=100)
    """Further attempts after a server error, a 429 or a lost connection."""
    max_wait: float = Field(300.0, ge=0)
    """A host that asks for a longer pause than this many seconds is left for the next run."""

    credentials: Annotated[list[Credential], ONE_OR_MANY] = Field([])
    """Entries "ORIGIN HEADER VARIABLE": send that origin this header, with the value of this
    environment variable. The HEADER `basic` takes user:password."""
    actions: Pattern = (
        r"(?i)(log|sign)[-_ ]?o(ut|ff)|(?<![a-z])(delete|remove|destroy|edit(?!or|ion))"
    )
    """A crawl with credentials skips links that match this regular expression. Empty: none."""
    ca_file: str = ""
    """A PEM file of certificate authorities to trust besides the system's."""
    private_networks: Annotated[list[Network], ONE_OR_MANY] = Field([])
    """Private networks, such as 10.2.0.0/16, that links may lead to though no seed names them."""

    round_seconds: float = Field(30.0, gt=0)
    """A round starts no request after this. Links are read between rounds."""
    round_pages: int | None = Field(None, ge=1)
    """The most requests to one host in a round; 1 keeps the order exact. By default there is no
    limit for breadth, 1 for depth and 32 for the other orders."""
    domains_per_bucket: int = Field(1000, ge=1)
    """One task fetches from about this many of the seeds' registered domains at once."""

    @property
    def variables(self) -> list[str]:
        """The environment variables that the credentials need."""
        return sorted({credential.split()[-1] for credential in self.credentials})
