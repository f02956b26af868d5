"""How pages are split into content and what surrounds it."""

from pydantic import Field

from webmill.section import Section


class TemplateSettings(Section):
    heading = "templates"

    learn: bool = True
    """Learn each site's template from its pages. Otherwise only the markup marks template text."""


class ArticleSettings(Section):
    heading = "articles"

    min_words: int = Field(50, ge=1)
    """A page whose body is shorter is no article."""
    similarity: float = Field(0.8, gt=0, le=1)
    """How alike the tag trees of a site's pages must be for them to share a pattern."""
