"""Read a page of search results, in HTML or JSON: its results, and the way to its next page."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, quote, urlsplit

from selectolax.lexbor import LexborNode

from webmill import urls
from webmill.focus.forms import Form, escape
from webmill.focus.markup import Markup, given, label_of
from webmill.focus.searches import MAX_FORMS, Search
from webmill.focus.settings import HiddenSettings
from webmill.html.errors import UnreadableError

NONSENSE = "zqxjkvbwpf"
_ONWARD = "next|more|older|weiter|nächste|suivante?|siguiente|próxim[ao]|successiva|volgende"
_ONWARD += "|далее|次へ?|下一页"
NEXT = re.compile(rf"(?i)\W*((show|load) )?({_ONWARD})( \w+){{0,2}}\W*|\W?[>›→]\W?|»|>>")
PAGER = re.compile(rf"{NEXT.pattern}|\W*(prev\w*|back|first|last|newer)( \w+)?\W*|[\W\d]*")
HIGHLIGHT = re.compile(
    r"(?i)(q|s|h|hl|hi(gh)?li\w+|query|search\w*|terms?|(key)?words?)(\[\]|%5B%5D)?="
)
URL_KEYS = ("url", "link", "href", "uri", "permalink")
MAX_LINKS, MAX_BUTTONS, MAX_ANCESTORS = 20_000, 200, 8


class Listing(NamedTuple):
    results: list[str]
    next: str | None


class Link(NamedTuple):
    place: str
    """Its class and the tags around it. The results of a list share one place."""
    target: str
    label: str


def links_of(page: Markup) -> list[Link]:
    nodes = page.select("a[href]")[:MAX_LINKS]
    targets = (page.resolve(given(node, "href")) for node in nodes)
    return [
        Link(_place(node), target, label_of(node))
        for node, target in zip(nodes, targets, strict=True)
        if target and target != page.url
    ]


def read_html(
    page: Markup, search: Search, term: str, number: int, settings: HiddenSettings
) -> Listing:
    """Read the page with this number, counted from 1, of the results for a term."""
    word = escape(term, search.encoding)
    menu = {(place, target.replace(NONSENSE, word)) for place, target in search.menu}
    links = [link for link in links_of(page) if link[:2] not in menu]
    if settings.results:
        results = _selected(page, settings.results)
    else:
        results = _likeliest_results(links, page.url, search, term)
    if settings.next:
        onward = _selected(page, settings.next)
    else:
        others = [link for link in links if link.target not in results]
        onward = list(_ways_on(page, others, search, term, number + 1, settings.allow_post))
    return Listing([_without_term(url, term) for url in results], next(iter(onward), None))


def read_json(body: bytes, url: str, settings: HiddenSettings) -> Listing:
    try:
        answer = json.loads(body)
        found = (
            _at(answer, settings.results.split(".")) if settings.results else _listed_urls(answer)
        )
        written = [str(value) for value in found]
    except (ValueError, RecursionError):
        raise UnreadableError("malformed JSON") from None
    if settings.result_url:
        written = [settings.result_url.replace("{}", quote(name, "")) for name in written]
    paths = [settings.next] if settings.next else ["next", "links.next", "next_page_url"]
    onward = (one for path in paths for one in _at(answer, path.split(".")) if isinstance(one, str))
    results = list(filter(None, (urls.resolve(url, reference) for reference in written)))
    return Listing(results, urls.resolve(url, given) if (given := next(onward, "")) else None)


def _likeliest_results(links: list[Link], url: str, search: Search, term: str) -> list[str]:
    """The links at the place with most to say, apart from other searches."""
    places: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for place, target, label in links:
        is_pager = bool(PAGER.fullmatch(label))
        is_search = _is_search(target, url, search) or (is_pager and _names(target, term))
        if not is_search:
            places[place].setdefault(target, 1 if is_pager else 10 + min(len(label), 80))
    return list(max(places.values(), key=lambda sizes: sum(sizes.values()), default={}))


def _ways_on(
    page: Markup, links: list[Link], search: Search, term: str, number: int, allow_post: bool
) -> Iterator[str]:
    """Links and buttons that may lead to the page with this number, the surest first."""
    yield from _selected(page, "[rel~=next][href]")
    path = urlsplit(page.url).path
    ways = [
        (link.label, link.target)
        for link in links
        if _names(link.target, term) or urlsplit(link.target).path.startswith(path)
    ]
    for form in (Form(node, page) for node in page.select("form")[:MAX_FORMS]):
        is_ours = not search.field or any(one.name == search.field for one in form.fields)
        for button in form.buttons[:MAX_BUTTONS] if is_ours else ():
            label, pressed = label_of(button.node), form.by(button)
            stays = urlsplit(pressed.action or "").path == path
            if PAGER.fullmatch(label) and stays and not pressed.objection(allow_post):
                ways.append((label, pressed.url({})))
    yield from (url for label, url in ways if re.fullmatch(rf"(?i)\W*(page )?{number}\W*", label))
    yield from (url for label, url in ways if NEXT.fullmatch(label))


def _is_search(target: str, url: str, search: Search) -> bool:
    ours, theirs = urlsplit(url), urlsplit(target)
    if search.blank and not search.field:  # the term is in the path
        return target.startswith(search.blank.partition("{")[0])
    names = {name for name, _ in parse_qsl(theirs.query, keep_blank_values=True)}
    asked = {search.field} if search.field else {name for name, _ in parse_qsl(ours.query)}
    return theirs[:3] == ours[:3] and bool(names & asked)


def _names(url: str, term: str) -> bool:
    return any(value.lower() == term for _, value in parse_qsl(urlsplit(url).query))


def _without_term(url: str, term: str) -> str:
    """Sites pass the term on to have it highlighted, which would make one page many."""
    address, _, query = url.partition("?")
    kept = [
        pair
        for pair in query.split("&")
        if not (HIGHLIGHT.match(pair) and _names(f"?{pair}", term))
    ]
    return f"{address}?{'&'.join(kept)}".removesuffix("?")


def _selected(page: Markup, selector: str) -> list[str]:
    """The target of each element, or of the first link in it."""
    nodes = (
        one if given(one, "href") else one.css_first("a[href]") for one in page.select(selector)
    )
    return list(filter(None, (page.resolve(given(node, "href")) for node in nodes if node)))


def _place(link: LexborNode) -> str:
    tags, node = [given(link, "class")], link.parent
    while node and len(tags) <= MAX_ANCESTORS:
        tags.append(f"td{_column(node)}" if node.tag == "td" else node.tag or "")
        node = node.parent
    return " ".join(tags)


def _column(cell: LexborNode) -> int:
    count, node = 0, cell.prev
    while node and count < MAX_ANCESTORS:
        count, node = count + (node.tag == "td"), node.prev
    return count


def _at(value: Any, path: list[str]) -> Iterator[Any]:
    """The values at a path of keys, through any lists on the way."""
    if isinstance(value, list):
        for each in value:
            yield from _at(each, path)
    elif path and isinstance(value, dict):
        yield from _at(value.get(path[0]), path[1:])
    elif not path and isinstance(value, str | int):
        yield value


def _listed_urls(value: Any) -> list[str]:
    """The addresses in the longest list of objects that have one."""
    if isinstance(value, dict):
        return max(map(_listed_urls, value.values()), key=len, default=[])
    lists = (list(_at(value, [key])) for key in URL_KEYS if isinstance(value, list))
    return next(filter(None, lists), [])
