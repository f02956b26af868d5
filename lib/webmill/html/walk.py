"""Walk a parsed page once, collecting its visible text, its blocks and its links."""

import numpy as np

from webmill.html import elements as element
from webmill.html.lexbor import attribute_of, first_child, next_sibling, parent, tag_of, text_of
from webmill.kernel import Array, inline, kernel, load_byte, signed
from webmill.text.fields import Field

SPACE, NEWLINE = b" \n"
MAIN, HEADING, TEMPLATE = int(Field.MAIN), int(Field.HEADING), int(Field.TEMPLATE)
OVERFLOW = -1

# The columns of a note. Its value and its label are ranges of the `values` and `text` buffers.
KIND, VALUE_START, VALUE_END, LABEL_START, LABEL_END = range(5)

_WORDS = b"href src lang content name role navigation banner contentinfo robots webmill "
_WORDS += b"rel nofollow canonical http-equiv refresh "
WORDS = np.frombuffer(_WORDS, np.uint8)
(
    HREF,
    SRC,
    LANG,
    CONTENT,
    NAME,
    ROLE,
    NAVIGATION,
    BANNER,
    CONTENTINFO,
    ROBOTS,
    WEBMILL,
    REL,
    NOFOLLOW,
    CANONICAL,
    EQUIV,
    REFRESH,
) = ((_WORDS.index(word + b" "), len(word)) for word in _WORDS.split())


@kernel
def walk(
    root: int, text: Array, blocks: Array, values: Array, notes: Array
) -> tuple[int, int, int, int]:
    """Fill the buffers from the tree below root, and return how much of each is used.

    text gets one line for each block element. blocks gets a row (end in text, field) wherever the
    field changes. The first number is OVERFLOW if a buffer is too small.
    """
    length = np.zeros(1, np.int64)
    size = block_count = value_size = note_count = 0
    # The outermost open element of each kind, or 0.
    heading = furniture = content = verbatim = drawing = link = 0
    link_note, node = 0, root
    while True:
        tag = min(tag_of(node), element.CUSTOM_TAG)
        traits, kind = element.TRAITS[tag], element.NOTES[tag]
        if tag == element.TEXT_NODE:
            address, before = text_of(node, np.int64(length.ctypes.data)), size
            if size + length[0] + 1 >= text.size or block_count == len(blocks):
                return OVERFLOW, 0, 0, 0
            size = _append_text(address, length[0], verbatim != 0, text, size)
            field = TEMPLATE if furniture else HEADING if heading else MAIN
            if size > before and (block_count == 0 or blocks[block_count - 1, 1] != field):
                blocks[max(block_count - 1, 0), 0] = before
                blocks[block_count, 1] = field
                block_count += 1
        elif kind:
            if kind == element.META and _is(_attribute(node, EQUIV, length), length[0], REFRESH):
                kind = element.REFRESH
            address = _note_value(node, kind, length)
            if address and not (kind == element.TITLE and drawing):
                if value_size + length[0] > values.size or note_count == len(notes):
                    return OVERFLOW, 0, 0, 0
                note = notes[note_count]
                note[KIND], note[VALUE_START] = kind, value_size
                value_size = _append_value(address, length[0], kind, values, value_size)
                note[VALUE_END], note[LABEL_START], note[LABEL_END] = value_size, size, size
                if kind == element.LINK and not link:
                    link, link_note = node, note_count
                note_count += 1
        if traits & element.BLOCK:
            size = _end_line(text, size)
            heading = heading or (node if traits & element.HEADING else 0)
            content = content or (node if traits & element.CONTENT else 0)
            verbatim = verbatim or (node if traits & element.VERBATIM else 0)
            drawing = drawing or (node if traits & element.DRAWING else 0)
            if not furniture and _is_furniture(node, traits, content != 0, length):
                furniture = node

        following = 0 if traits & element.UNSEEN else first_child(node)
        while not following:  # leave elements until one has a next sibling
            if drawing or element.TRAITS[tag] & element.BLOCK:
                size = _end_line(text, size)
            if node == link:
                notes[link_note, LABEL_END], link = size, 0
            heading = 0 if node == heading else heading
            furniture = 0 if node == furniture else furniture
            content = 0 if node == content else content
            verbatim = 0 if node == verbatim else verbatim
            drawing = 0 if node == drawing else drawing
            if node == root:
                size -= size > 0 and text[size - 1] == NEWLINE
                blocks[max(block_count - 1, 0), 0] = size
                return size, block_count, value_size, note_count
            following = next_sibling(node)
            if not following:
                node = parent(node)
                tag = min(tag_of(node), element.CUSTOM_TAG)
        node = following


@inline
def _append_text(address: int, length: int, verbatim: bool, text: Array, size: int) -> int:
    """Copy text, showing each run of white space as one space, as a browser does."""
    after_space = size == 0 or text[size - 1] <= SPACE
    for at in range(address, address + length):
        byte = load_byte(at)
        is_space = byte <= SPACE and not verbatim
        text[np.uint64(size)] = SPACE if is_space else byte
        size += not (is_space and after_space)
        after_space = is_space
    return size


@inline
def _end_line(text: Array, size: int) -> int:
    if size == 0:
        return 0
    size -= signed(text[size - 1] <= SPACE)
    text[size] = NEWLINE
    return size + 1


@inline
def _append_value(address: int, length: int, kind: int, values: Array, size: int) -> int:
    for at in range(address, address + length):
        if kind == element.LINK and load_byte(at) == ord("#"):  # most links differ only after it
            break
        values[np.uint64(size)] = load_byte(at)
        size += 1
    return size


@kernel
def _note_value(node: int, kind: int, length: Array) -> int:
    """The address of what an element has to tell, or 0."""
    if kind == element.TITLE:
        return int(text_of(node, np.int64(length.ctypes.data)))
    if kind == element.SCRIPT:
        length[0] = 0
        return node
    if kind == element.REFRESH:
        return _attribute(node, CONTENT, length)
    rel = _attribute(node, REL, length)
    if _is(rel, length[0], NOFOLLOW) or (
        kind == element.CANONICAL and not _is(rel, length[0], CANONICAL)
    ):
        return 0
    if kind == element.LANGUAGE:
        return _attribute(node, LANG, length)
    if kind == element.META:
        name = _attribute(node, NAME, length)
        for_us = _is(name, length[0], ROBOTS) or _is(name, length[0], WEBMILL)
        return _attribute(node, CONTENT, length) if for_us else 0
    return _attribute(node, HREF, length) or _attribute(node, SRC, length)


@kernel
def _is_furniture(node: int, traits: int, in_content: bool, length: Array) -> bool:
    if traits & element.FURNITURE or (traits & element.EDGE and not in_content):
        return True
    role, size = _attribute(node, ROLE, length), length[0]
    return _is(role, size, NAVIGATION) or _is(role, size, BANNER) or _is(role, size, CONTENTINFO)


@kernel
def _attribute(node: int, name: tuple[int, int], length: Array) -> int:
    address = np.int64(WORDS.ctypes.data) + name[0]
    return int(attribute_of(node, address, name[1], np.int64(length.ctypes.data)))


@kernel
def _is(address: int, length: int, word: tuple[int, int]) -> bool:
    """Whether the text at an address is this word, in any case."""
    if not address or length != word[1]:
        return False
    for at in range(length):  # noqa: SIM110 (Numba compiles no generator)
        if load_byte(address + at) | 0x20 != WORDS[word[0] + at]:
            return False
    return True
