"""What is wanted: a topic, a kind of page, or what lies behind a search form."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from webmill.crawl.settings import Pattern
from webmill.errors import UsageError
from webmill.section import ONE_OR_MANY, Section

SECRET = re.compile(r"[?&][\w-]*(signature|token|key|secret|password)=[^{]|//[^/]*@", re.IGNORECASE)


def _template(written: str) -> str:
    if written and not re.fullmatch(r"(?i)https?://[^/{}#\s]+/[^#]*\{\w+\}[^#]*", written):
        raise ValueError("write an http or https URL with {query} in it")
    return written


def _keyless(written: str) -> str:
    if SECRET.search(written):  # a ValueError's message would show the key
        raise UsageError(
            "a URL in [hidden] holds a key, which would be stored: use crawl.credentials"
        )
    return written


def _with_slot(written: str) -> str:
    if written and "{}" not in written:
        raise ValueError("write a URL with {} in it")
    return written


def _split(given: list[str]) -> list[str]:
    return [name for names in given for name in names.lower().replace(",", " ").split()]


Many = Annotated[list[str], ONE_OR_MANY]
Names = Annotated[list[str], ONE_OR_MANY, AfterValidator(_split)]


class FocusSettings(Section):
    """A topic steers the crawl. It and the filters select what is indexed, from any source."""

    heading = "focus"
    paths = ("examples",)

    words: Many = Field([])
    """A few words that say what the topic is."""
    examples: Many = Field([])
    """Pages on the topic: files, folders, files of records, or URLs."""
    genre: Many = Field([])
    """Words that mark a kind of page whatever its subject, such as "syllabus lecture exam"."""
    threshold: float | None = Field(None, ge=0, le=1)
    """The score from which a page is on the topic. By default it follows from how alike the
    examples are; for words it is 0.1, and for a genre 0.15."""
    keep: Literal["relevant", "all"] = "relevant"
    """Index only the crawled pages that are on the topic, or all that were fetched."""

    policy: Literal["links", "siblings", "arachnid"] | None = None
    """What is fetched next: the link with the best pages, anchor and context; the link of the best
    page, or beside it; or the link of the agent with most energy. By default `links`, and
    `siblings` with a genre."""
    url_weight: float = Field(0.3, ge=0, le=1)
    """How much the words of a URL count."""
    tunnel: int = Field(3, ge=0)
    """How many off-topic pages in a row may lie between a seed or a page on the topic, and the
    next."""
    patience: int = Field(300, ge=1)
    """Stop after fetching this many pages off the topic. Each on the topic makes up for 50 of the
    earlier ones."""
    agents: int = Field(20, ge=1)
    """For `arachnid`, the agents that start from each seed."""

    languages: Names = Field([])
    """Keep only pages in these languages, such as en or de."""
    hosts: Names = Field([])
    """Keep only pages on these hosts and their subdomains."""
    min_length: int = Field(0, ge=0)
    """Keep only pages with at least this many characters of main text."""
    max_length: int | None = Field(None, ge=0)
    """Keep only pages with at most this many."""

    @property
    def has_topic(self) -> bool:
        return bool(self.words or self.examples or self.genre)

    @property
    def has_filters(self) -> bool:
        return bool(self.languages or self.hosts or self.min_length) or self.max_length is not None


class StructureSettings(Section):
    heading = "structure"
    paths = ("sample", "pattern")

    sample: str = ""
    """A URL or an HTML file. Only pages that are built like it are indexed."""
    pattern: str = ""
    """The file of the navigation pattern. It is followed if it exists, and else written."""
    likeness: float = Field(0.8, ge=0, le=1)
    """The pattern is learnt from the pages whose tag tree is this similar to the sample's."""
    min_likeness: float = Field(0.6, ge=0, le=1)
    """A page that the pattern names as a target is indexed if it is at least this similar."""
    map_pages: int = Field(50_000, ge=1, le=200_000)
    """The most pages that are fetched to learn the pattern."""

    @property
    def is_on(self) -> bool:
        return bool(self.sample or self.pattern)


class HiddenSettings(Section):
    """A form is submitted only if examples, values, url or the policy `generic` is set."""

    heading = "hidden"
    paths = ("examples", "counter_examples", "values")

    examples: Many = Field([])
    """Documents on the topic: files, folders, files of records, or URLs. Their words are sent to
    the site as queries."""
    policy: Literal["yield", "cosine", "naive-bayes", "perfect", "do-nothing", "generic"] = "yield"
    """How the next term is chosen."""
    max_queries: int = Field(100, ge=1, le=10_000)
    """The most searches in a run. Further pages of results do not count."""
    max_result_pages: int = Field(100, ge=1)
    """The most pages of results for one search."""
    counter_examples: Many = Field([])
    """For `naive-bayes`, files of documents off the topic. By default, all that was fetched."""
    filed_under: Pattern = ""
    """For `perfect`, a regular expression that the URL or the text of a page on the topic holds."""
    values: str = ""
    """A CSV, JSONL or Parquet file with a column for each field to fill, and a row for each
    submission."""
    allow_post: bool = False
    """Also submit a form whose method is POST."""
    keep_found: bool = True
    """Ask again for the pages that earlier runs found, even if no search lists them now."""
    index_answers: bool = False
    """Index the lists of results too, for a site that shows its records only there."""

    form: str = ""
    """A CSS selector of the form. By default, the one that looks most like a search."""
    field: str = ""
    """The name of the field that takes the term."""
    url: Annotated[str, AfterValidator(_keyless), AfterValidator(_template)] = ""
    """A URL to use in place of a form, with {query}, and perhaps {page} (from 1), {offset} (from
    0) and the columns of hidden.values."""
    results: str = ""
    """A CSS selector of the links to results, or in JSON their path, such as hits.url."""
    next: str = ""
    """The same, of the link to the next page of results."""
    result_url: Annotated[str, AfterValidator(_keyless), AfterValidator(_with_slot)] = ""
    """Where JSON gives ids in place of URLs, a result's URL with {} for its id."""

    @property
    def has_terms(self) -> bool:
        return bool(self.examples) or self.policy == "generic"

    @property
    def is_on(self) -> bool:
        return self.has_terms or bool(self.values or self.url)
