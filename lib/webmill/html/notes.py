"""What an element tells beside its text: a link, the title, a date, a directive to robots."""

from webmill.html import elements as element
from webmill.html.attributes import attribute, key, key_of
from webmill.html.lexbor import first_child, next_sibling, tag_of, text_of
from webmill.kernel import Array, inline, load_byte, unsigned

HASH = ord("#")
HREF, SRC, LANG, CONTENT, DATETIME = map(key, ["href", "src", "lang", "content", "datetime"])
PERMALINK_SIGNS = tuple(map(key, "¶§#"))
MAX_VALUE_BYTES = 8192  # servers refuse a longer address


@inline
def note_of(node: int, kind: int, traits: int) -> tuple[int, tuple[int, int]]:
    """The kind and value of what an element has to tell. The kind is 0 if it has nothing."""
    if not kind or (kind == element.TITLE and traits & element.DRAWING):
        return 0, (0, 0)
    if kind == element.SCRIPT and not traits & element.IS_LINKED_DATA:
        return 0 if traits & element.IS_DATA else kind, (0, 0)
    if kind == element.TITLE or kind == element.SCRIPT:
        kind, child = element.LINKED_DATA if kind == element.SCRIPT else kind, first_child(node)
        return kind, text_of(child) if child and tag_of(child) == element.TEXT_NODE else (0, 0)
    name, wanted = SRC if kind == element.FRAME else HREF, not traits & element.NOFOLLOW
    if kind == element.LANGUAGE:
        name, wanted = LANG, True
    elif kind == element.TIME:
        name, wanted = DATETIME, not traits & element.TEMPLATE
    elif kind == element.ROBOTS and traits & element.IS_DATE:
        name, kind = CONTENT, element.DATE
    elif kind == element.CANONICAL:
        wanted = traits & element.IS_CANONICAL != 0
    elif kind == element.ROBOTS:
        name, wanted = CONTENT, traits & (element.IS_ROBOTS | element.IS_REFRESH) != 0
        kind = element.REFRESH if traits & element.IS_REFRESH else kind
    value = attribute(node, name)
    return kind if wanted and 0 <= value[1] <= MAX_VALUE_BYTES else 0, value


@inline
def is_permalink(link: int) -> bool:
    """Whether a link is only the sign that a manual puts beside each heading."""
    child = first_child(link)
    if not child or next_sibling(child) or tag_of(child) != element.TEXT_NODE:
        return False
    label = text_of(child)
    return label[1] <= 2 and key_of(label) in PERMALINK_SIGNS


@inline
def append_value(string: tuple[int, int], kind: int, values: Array, size: int) -> int:
    for at in range(string[0], string[0] + string[1]):
        if kind <= element.FRAME and load_byte(at) == HASH:  # most links differ only after it
            break
        values[unsigned(size)] = load_byte(at)
        size += 1
    return size
