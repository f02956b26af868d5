"""What a run looks at again, and what it leaves out."""

from pydantic import Field

from webmill.section import Section


class RefreshSettings(Section):
    """These hold for one run, and the store does not remember them."""

    heading = "refresh"

    fetch: bool | None = None
    """Whether to ask the sites again. By default yes, unless only later jobs' settings changed."""
    read: bool = True
    """Whether to look at the folders, files and archives again."""
    accept_changes: bool = False
    """Go ahead even if a source would lose most of its pages, or have them replaced by one text."""


class PageSettings(Section):
    heading = "pages"

    forget: list[str] = Field([])
    """Ids or URLs that are kept out of the store, in which * stands for any text."""
