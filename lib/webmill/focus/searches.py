"""Find out how a site is searched: from a page's form, or from the user's URL template."""

import re
from collections.abc import Callable, Mapping
from urllib.parse import quote

from pydantic import BaseModel

from webmill import urls
from webmill.errors import UsageError, WebmillError
from webmill.focus.forms import QUERY, Form, escape
from webmill.focus.markup import Markup
from webmill.focus.settings import HiddenSettings

SLOT = re.compile(r"\{([^{}]+)\}")
MAX_FORMS = 50

Values = list[dict[str, str]]
"""The rows of `hidden.values`, or one empty row."""


class NoFormError(WebmillError):
    pass


class Search(BaseModel):
    """One site's way of being asked."""

    templates: list[str]
    """A URL for each row of values, with any of {query}, {page} and {offset} still to fill."""
    blank: str | None
    """The template for a word that finds nothing, if there is a field for one."""
    page: str | None = None
    """The page that holds the form."""
    encoding: str = "utf-8"
    menu: list[tuple[str, str]] = []
    """The place and target of each link that the site shows even when it finds nothing."""
    redirects: bool = True
    """Its redirects lead to a list, and not to a lone result."""
    is_closed: bool = False

    @property
    def field(self) -> str | None:
        found = re.search(r"([^?&#]+)=[^&]*\{query\}", self.blank or "")
        return found[1] if found else None

    def url(self, template: str, term: str, page: int = 1, offset: int = 0) -> str:
        word = escape(term, self.encoding)
        filled = template.replace(QUERY, word).replace("{page}", str(page))
        address, mark, posted = filled.replace("{offset}", str(offset)).partition("#")
        return urls.seed_url(address) + mark + posted


def from_template(settings: HiddenSettings, rows: Values) -> Search:
    slots = {slot.lower() for slot in SLOT.findall(settings.url)} - {"page", "offset"}
    wanted = {*rows[0], "query"} if settings.has_terms else set(rows[0])
    if slots != wanted:
        names = [
            " ".join(f"{{{one}}}" for one in sorted(each)) or "none" for each in (slots, wanted)
        ]
        raise UsageError(f"hidden.url has {names[0]}, but the examples and values fill {names[1]}")

    def fill(row: Mapping[str, str]) -> str:
        return SLOT.sub(
            lambda slot: quote(row[name], "") if (name := slot[1].lower()) in row else slot[0],
            settings.url,
        )

    templates = list(map(fill, rows))
    return Search(templates=templates, blank=templates[0] if settings.has_terms else None)


def from_page(
    page: Markup,
    settings: HiddenSettings,
    rows: Values,
    refusal_of: Callable[[str], str | None],
) -> Search:
    """Use the likeliest form that may be submitted, or raise NoFormError with what was found."""
    usable, findings, columns = [], [], list(rows[0])
    named = page.select(settings.form or "form")  # a form, or an element around one
    nodes = {node.mem_id: node for one in named[:MAX_FORMS] for node in one.css("form")}
    forms = [Form(node, page) for node in nodes.values()][:MAX_FORMS]
    # Where the real search cannot be used, a form that shows no sign of one is not its stand-in.
    needs_sign = not columns and any(form.likelihood() > 0 for form in forms)
    for form in forms:
        matched = form.match(columns)
        slot = form.text_field(matched, settings.field) if settings.has_terms else ""
        if objection := form.objection(settings.allow_post):
            findings.append(f"{form} {objection}")
        elif refusal := refusal_of(form.action or ""):
            findings.append(f"{form} leads to {form.action}, which is skipped: {refusal}")
        elif unmatched := [column for column in columns if column not in matched.values()]:
            findings.append(f"{form} has no field for the column {', '.join(unmatched)}")
        elif slot is None:
            findings.append(f"{form} has no {settings.field or 'text'} field")
        elif form.likelihood() < (form.is_post or needs_sign) and not (
            settings.form or settings.field
        ):
            findings.append(
                f"{form} does not look like a search (if it is, name it in hidden.form)"
            )
        else:
            usable.append((form, matched, slot))
    if not usable:
        nothing = f"no form matches {settings.form}" if settings.form else "it has no form at all"
        found = "; ".join(list(dict.fromkeys(findings))[:5]) or f"{nothing} (try hidden.url)"
        raise NoFormError(f"{page.url} has no usable search form: {found}")

    form, matched, slot = max(usable, key=lambda choice: choice[0].likelihood())
    filled = [
        {name: row[column] for name, column in matched.items() if row[column]} for row in rows
    ]
    blank = slot or form.text_field({})
    return Search(
        templates=[form.url(values, slot) for values in filled],
        blank=form.url(filled[0], blank) if blank else None,
        page=page.url,
        encoding=form.encoding,
    )
