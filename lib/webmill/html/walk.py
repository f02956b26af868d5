"""Walk a parsed page once, collecting its visible text, its blocks, its notes and its boxes."""

from webmill.html import elements as element
from webmill.html.attributes import attribute, key, read_attributes
from webmill.html.boxes import NO_BOX, close_boxes, open_box
from webmill.html.lexbor import first_child, next_sibling, parent, tag_of, text_of
from webmill.html.notes import append_value, is_permalink, note_of
from webmill.kernel import Array, inline, kernel, load_byte, signed, unsigned
from webmill.text.fields import Field

SPACE, NEWLINE = b" \n"
MAIN, HEADING, TEMPLATE = int(Field.MAIN), int(Field.HEADING), int(Field.TEMPLATE)
ALT = key("alt")
OVERFLOW = -1
_OVERFLOWN = OVERFLOW, 0, 0, 0, 0

# The columns of `blocks`, `notes` and `path`.
END, FIELD = range(2)
KIND, VALUE_START, VALUE_END, LABEL_START, LABEL_END = range(5)
TRAITS, NOTE, BOX = range(3)


@kernel
def walk(
    document: int,
    path: Array,
    memo: Array,
    text: Array,
    blocks: Array,
    values: Array,
    notes: Array,
    boxes: Array,
) -> tuple[int, int, int, int, int]:
    """Fill text, blocks, values, notes and boxes, and return how much of each is used.

    text gets one line for each block element, and blocks a row for each stretch in one field. A
    note's value is a range of values, and its label the range of text inside its element. path is
    room for the open elements, and memo that of `attributes`. The first number is OVERFLOW if an
    array is too small.
    """
    size = block_count = value_size = note_count = box_count = depth = signed(0)
    node, line = first_child(document), signed(NO_BOX)  # line is the box that takes text
    loose, unnamed = signed(element.TEXT_NODE), signed(0)
    while True:
        tag = min(tag_of(node), element.CUSTOM_TAG)
        traits, note, following = _passed_on(path[depth - 1, TRAITS]) if depth else 0, -1, 0
        box, shown = path[depth - 1, BOX] if depth else NO_BOX, (0, 0)
        if depth == len(path) or block_count == len(blocks) or note_count == len(notes):
            return _OVERFLOWN
        if box_count + 2 > len(boxes):
            return _OVERFLOWN
        if tag == element.TEXT_NODE:
            shown = text_of(node)
        elif tag >= element.FIRST_ELEMENT:
            given, name = read_attributes(node, element.TRAITS[tag] & element.BLOCK != 0, memo)
            traits = _traits(traits | element.TRAITS[tag] | given)
            if traits & element.BLOCK:
                size = _end_line(text, size)
                if line == box != NO_BOX and boxes[box]["size"] < size:
                    # The text so far moves to a leaf of its own.
                    hints = boxes[box]["hints"] & element.INHERITED
                    start = signed(boxes[box]["size"])
                    open_box(boxes, box_count, box, loose, unnamed, hints, start)
                    boxes[box_count]["linked"], boxes[box]["linked"] = boxes[box]["linked"], 0
                    box_count += 1
                # The classes of a whole page tell what it is about more than how it is laid out.
                name *= traits & element.WHOLE_PAGE == 0
                open_box(boxes, box_count, box, tag, name, traits, size)
                box, line, box_count = box_count, box_count, box_count + 1
            kind, value = note_of(node, element.NOTES[tag], traits)
            if kind:
                if value_size + value[1] > values.size:
                    return _OVERFLOWN
                note, note_count = note_count, note_count + 1
                notes[note, KIND], notes[note, VALUE_START] = kind, value_size
                value_size = append_value(value, kind, values, value_size)
                notes[note, VALUE_END], notes[note, LABEL_START] = value_size, size
            if tag == element.IMAGE:
                shown = attribute(node, ALT)
            if not (traits & element.UNSEEN or (kind == element.LINK and is_permalink(node))):
                following = first_child(node)
        if shown[1] > 0:
            if size + shown[1] >= text.size:  # a line's end must always fit too
                return _OVERFLOWN
            start, size = size, _append_text(shown, traits, text, size)
            if size > start:
                block_count = _continue_block(blocks, block_count, start, _field(traits))
                if line == NO_BOX:
                    open_box(boxes, box_count, box, loose, unnamed, traits, start)
                    line, box_count = box_count, box_count + 1
                boxes[line]["linked"] += (size - start) * (traits & element.LINKED != 0)
        path[depth, TRAITS], path[depth, NOTE], path[depth, BOX] = traits, note, box
        depth += following != 0

        while not following:  # leave nodes until one has a next sibling
            if path[depth, TRAITS] & element.BLOCK:
                size, line = _end_line(text, size), NO_BOX
                if boxes[path[depth, BOX]]["size"] == size:  # it holds no text
                    box_count = path[depth, BOX]
            if path[depth, NOTE] >= 0:
                notes[path[depth, NOTE], LABEL_END] = size
            following = next_sibling(node)
            if not following and depth == 0:
                size -= size > 0 and text[size - 1] <= SPACE
                blocks[max(block_count - 1, 0), END] = size
                close_boxes(boxes, box_count, text, size)
                return size, block_count, value_size, note_count, box_count * (size > 0)
            if not following:
                node, depth = parent(node), depth - 1
        node = following


@inline
def _passed_on(traits: int) -> int:
    return traits & (element.INHERITED | (0 if traits & element.BLOCK else element.NAMED))


@inline
def _traits(traits: int) -> int:
    """Settle what an element's tag, its attributes and its ancestors say of it."""
    if traits & (element.MAIN | element.WHOLE_PAGE):
        traits &= ~element.TEMPLATE
    elif traits & element.EDGE and not traits & element.CONTENT:
        traits |= element.TEMPLATE
    return traits | element.BLOCK if traits & element.DRAWING else traits


@inline
def _field(traits: int) -> int:
    return TEMPLATE if traits & element.TEMPLATE else HEADING if traits & element.HEADING else MAIN


@inline
def _append_text(string: tuple[int, int], traits: int, text: Array, size: int) -> int:
    """Copy text, showing each run of white space as one space, as a browser does."""
    after_space = size == 0 or text[size - 1] <= SPACE
    for at in range(string[0], string[0] + string[1]):
        byte = load_byte(at)
        is_space = (byte <= SPACE) & (traits & element.VERBATIM == 0)
        text[unsigned(size)] = SPACE if is_space else byte
        size += not (is_space & after_space)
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
def _continue_block(blocks: Array, count: int, start: int, field: int) -> int:
    """Put the text from start on in this field, and return the number of blocks."""
    if count and blocks[count - 1, FIELD] == field:
        return count
    blocks[max(count - 1, 0), END], blocks[count, FIELD] = start, field
    return count + 1
