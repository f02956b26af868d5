"""How pages are split into content and what surrounds it."""

from pydantic import Field

from webmill.section import Section


class TemplateSettings(Section):
    heading = "templates"

    learn: bool = True
    """Learn each site's template from its pages. Otherwise only the markup marks template text."""


class ArticleSettings(Section):
    heading = "articles"

    min_bytes: int = Field(200, ge=1)
    """A page is an article only if its body has a passage so long, with no line of links in it."""
    similarity: float = Field(0.8, gt=0, le=1)
    """How alike the tag trees of a site's pages must be for them to share a pattern."""
