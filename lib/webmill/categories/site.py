"""Write a catalogue as static pages: a folder for each category, as in Yahoo's directory."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import quote

from jinja2 import Template
from xxhash import xxh32_hexdigest

from webmill.categories.catalogue import Catalogue
from webmill.categories.hierarchy import ROOT, name_of, parent_of
from webmill.errors import WebmillError

ENTRIES_A_PAGE = 100
FRONT_PAGE = "index.html"
MARK = '<!doctype html>\n<meta name="generator" content="webmill catalogue">'
PLAIN_NAME = re.compile(r"\w([\w -]{0,58}\w)?")
TEMPLATE = """
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{{ listing.category or title }}</title>
<style>
  :root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
  body { max-width: 52rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
  ul { list-style: none; padding: 0 }
  .children { columns: 15rem }
  .entries li { margin: 1rem 0 }
  small { opacity: .75 }
  .entries small { display: block }
</style>
<nav aria-label="Above this category">
{% for name, address in trail %}
  <a href="{{ address }}">{{ name }}</a> &rsaquo;
{% endfor %}
</nav>
<main>
<h1>{{ heading }} <small>({{ "{:,}".format(listing.pages) }})</small></h1>
<ul class="children">
{% for child in listing.children %}
  <li><a href="{{ link(child.category) }}">{{ child.name }}{{ "@" if child.is_symbolic }}</a>
  <small>({{ "{:,}".format(child.pages) }})</small></li>
{% endfor %}
</ul>
<ul class="entries">
{% for entry in listing.entries %}
  <li>
  {% if entry.url and entry.url.startswith(("http://", "https://", "file://")) %}
    <a href="{{ entry.url }}">{{ entry.title or entry.id }}</a>
  {% else %}
    <b>{{ entry.title or entry.id }}</b>
  {% endif %}
  <div>{{ summaries[entry.id] }}</div>
  <small>{{ entry.id }} &middot;
  {{ "labelled" if entry.labelled else "score %.2f" % entry.score }}</small>
  </li>
{% endfor %}
</ul>
</main>
<nav aria-label="More of this category">
{% if previous %}<a rel="prev" href="{{ previous }}">Previous</a>{% endif +%}
{% if next %}<a rel="next" href="{{ next }}">Next</a>{% endif +%}
</nav>
"""


def write_site(
    catalogue: Catalogue, summaries: Mapping[str, str], folder: Path, title: str, most: int | None
) -> int:
    """Return the number of files. Of what the folder held, only an earlier catalogue goes."""
    if folder.is_file():
        raise WebmillError(f"{folder} is a file: name a folder")
    if not _is_ours(folder / FRONT_PAGE) and any(folder.glob("[!.]*")):
        raise WebmillError(f"{folder} holds files that are no catalogue: name an empty folder")
    earlier, written = set(filter(_is_ours, folder.rglob("*.html"))), set()
    for name, page in _pages(catalogue, summaries, title, most):
        if (file := folder / name).exists() and file not in earlier:
            raise WebmillError(f"{file} is no part of a catalogue, and is in its way: move it")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(MARK + page, encoding="utf-8")
        written.add(file)
    for file in sorted(earlier - written):
        file.unlink()
        with suppress(OSError):  # at the first folder that still holds something
            for parent in file.relative_to(folder).parents[:-1]:
                (folder / parent).rmdir()
    return len(written)


def _pages(
    catalogue: Catalogue, summaries: Mapping[str, str], title: str, most: int | None
) -> Iterator[tuple[str, str]]:
    template = Template(TEMPLATE, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    spellings = Counter(path.casefold() for path in catalogue.hierarchy.categories)

    @cache
    def folder_of(category: str) -> str:
        """A name such as .., or one that a file system would mistake for another, gets a hash."""
        if category == ROOT:
            return ""
        name = name_of(category)
        if not PLAIN_NAME.fullmatch(name) or spellings[category.casefold()] > 1:
            name = "-".join([*re.findall(r"\w+", name[:40]), xxh32_hexdigest(name.encode())])
        return f"{folder_of(parent_of(category))}{name}/"

    for category in [ROOT, *catalogue.hierarchy.categories]:
        names = category.split("/") if category else []

        def link(other: str, up: str = "../" * len(names)) -> str:
            return f"{up}{quote(folder_of(other))}{FRONT_PAGE}"

        above = enumerate([title, *names[:-1]] if names else [])
        trail = [(name, link("/".join(names[:depth]))) for depth, name in above]
        total = catalogue.listing(category, 0).total
        total = min(total, most or total)
        for number, offset in enumerate(range(0, max(total, 1), ENTRIES_A_PAGE)):
            page = template.render(
                listing=catalogue.listing(category, min(ENTRIES_A_PAGE, total - offset), offset),
                title=title,
                heading=name_of(category) or title,
                trail=trail,
                link=link,
                summaries=summaries,
                previous=number and _file_name(number - 1),
                next=offset + ENTRIES_A_PAGE < total and _file_name(number + 1),
            )
            yield folder_of(category) + _file_name(number), page


def _file_name(number: int) -> str:
    return f"page{number + 1}.html" if number else FRONT_PAGE


def _is_ours(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as opened:
        return opened.read(len(MARK)) == MARK.encode()
