"""The API's answers, where Python's are named tuples, which JSON would turn into bare lists."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict

from webmill import urls


def web_url(url: str | None) -> str | None:
    """A file's URL tells where the server keeps it, and a javascript: one is no safe link."""
    return url if url and urls.is_web(url) else None


WebUrl = Annotated[str | None, AfterValidator(web_url)]


class Answer(BaseModel):
    model_config = ConfigDict(from_attributes=True, use_attribute_docstrings=True)


class Problem(Answer):
    error: str


class Share(Answer):
    term: str | None
    source: str
    """A field, or pagerank."""
    score: float


class Hit(Answer):
    id: str
    url: WebUrl
    """Null unless it is an http or https URL."""
    title: str
    score: float
    snippet: str
    """Plain text, as the title is. Escape both before writing them into a page."""
    highlights: list[tuple[int, int]]
    """The start and end of each match in the snippet, in Unicode code points."""
    copies: list[str]
    """The ids of identical pages, which this hit stands for."""
    explanation: list[Share]
    """With explain=true, the shares that add up to the score."""


class Facet(Answer):
    value: str
    count: int


class Facets(Answer):
    categories: list[Facet]
    sites: list[Facet]


class Results(Answer):
    total: int
    """The hits in all. Folded copies count once."""
    hits: list[Hit]
    facets: Facets
    """Empty without facets=true."""
    snapshot: int


class Completion(Answer):
    text: str
    pages: int


class Spelling(Answer):
    corrected: str | None


class RelatedQuery(Answer):
    query: str
    confidence: float
    sessions: int


class Concept(Answer):
    queries: list[str]
    narrower: str
    """The query AND the concept."""
    wider: str
    """The query OR the concept."""


class RelatedQueries(Answer):
    queries: list[RelatedQuery]
    concepts: list[Concept]


class RelatedPage(Answer):
    id: str
    url: WebUrl
    title: str
    score: float


class Cluster(Answer):
    keywords: list[str]
    hits: list[Hit]


class BowtiePart(Answer):
    part: str
    pages: int
    with_copies: int | None
    copy_share: float | None
