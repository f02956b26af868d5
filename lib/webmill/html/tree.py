"""Build a page's tree with lexbor, and stop it early on markup that would take too long.

Parsing is quadratic in the depth of nesting and in a tag's attributes, and a formatting element
left open is copied into every later paragraph. So lexbor is fed a little at a time, and its own
state is inspected in between.
"""

import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager

from selectolax.lexbor import LexborDocumentOptions

from webmill.html import lexbor
from webmill.html.errors import TANGLED, UnreadableError
from webmill.kernel import Array, inline, kernel, signed
from webmill.section import KB, MB

MAX_DEPTH = 5000  # browsers stop at 512, but old pages leave a tag open on every line
MAX_ATTRIBUTES = 1000
# The densest honest markup, <p><p><p>, takes about 70 bytes of tree for each of its own.
SPARE_MEMORY, MEMORY_PER_BYTE = 32 * MB, 100
# The last resort, in processor time: about a hundred times what real pages take.
SPARE_SECONDS, SECONDS_PER_BYTE = 2.0, 1 / MB
BYTES_BETWEEN_CLOCKS = 32 * KB

# Long steps are faster. But every four bytes can copy all the open formatting elements, each as
# large as all that came before it, so steps shorten as those grow and late in a long page.
LONG_STEP, STEP, SHORT_STEP = 2048, 256, 16
MANY_FORMATS, EARLY_BYTES = 8, 256 * KB

FINE, TOO_DEEP, TOO_MANY_ATTRIBUTES, TOO_TANGLED = range(4)
_REASONS = {
    TOO_DEEP: f"elements nested over {MAX_DEPTH:,} deep",
    TOO_MANY_ATTRIBUTES: f"a tag with over {MAX_ATTRIBUTES:,} attributes",
    TOO_TANGLED: TANGLED,
}


class TreeBuilder:
    """Parses one page at a time."""

    def __init__(self) -> None:
        self._parser = lexbor.create_parser()
        weakref.finalize(self, lexbor.destroy_parser, self._parser)
        if lexbor.init_parser(self._parser):
            raise MemoryError
        lexbor.set_options(self._parser, int(LexborDocumentOptions.WO_EVENTS))

    @contextmanager
    def parse(self, html: Array) -> Iterator[int]:
        """The document node of some UTF-8, which is valid inside the `with` block."""
        document = lexbor.begin_document(self._parser)
        if not document:
            raise MemoryError
        try:
            began = time.thread_time()
            for start in range(0, len(html) + 1, BYTES_BETWEEN_CLOCKS):
                if start and time.thread_time() - began > SPARE_SECONDS + start * SECONDS_PER_BYTE:
                    raise UnreadableError(TANGLED)
                if fault := _feed(self._parser, document, html, start):
                    raise UnreadableError(_REASONS[fault])
            yield document
        finally:
            lexbor.destroy_document(document)


@kernel
def _feed(parser: int, document: int, html: Array, start: int) -> int:
    """Parse BYTES_BETWEEN_CLOCKS more bytes. If fewer are left, finish the document."""
    builder, tokenizer = lexbor.tree_builder_of(parser), lexbor.tokenizer_of(parser)
    node_slab = lexbor.first_slab(lexbor.memory_of(lexbor.node_arena(document)))
    text_slab = lexbor.first_slab(lexbor.memory_of(lexbor.text_arena(document)))
    memory, at, end = signed(0), start, min(start + BYTES_BETWEEN_CLOCKS, html.size)
    while at < end:
        formats = lexbor.array_length(lexbor.open_formatting(builder))
        step = LONG_STEP if formats <= 1 and at < EARLY_BYTES else STEP
        step = min(SHORT_STEP if formats > MANY_FORMATS else step, end - at)
        if lexbor.parse_chunk(parser, signed(html.ctypes.data) + at, step):
            return TOO_TANGLED
        at += step
        node_slab, memory = _add_later_slabs(node_slab, memory)
        text_slab, memory = _add_later_slabs(text_slab, memory)
        if memory > SPARE_MEMORY + MEMORY_PER_BYTE * at:
            return TOO_TANGLED
        if lexbor.array_length(lexbor.open_elements(builder)) > MAX_DEPTH:
            return TOO_DEEP
        if _count_attributes(lexbor.current_token(tokenizer)) > MAX_ATTRIBUTES:
            return TOO_MANY_ATTRIBUTES
    if end < start + BYTES_BETWEEN_CLOCKS and lexbor.end_document(parser):
        return TOO_TANGLED
    return FINE


@inline
def _add_later_slabs(slab: int, memory: int) -> tuple[int, int]:
    while lexbor.next_slab(slab):
        slab = lexbor.next_slab(slab)
        memory += lexbor.slab_size(slab)
    return slab, memory


@inline
def _count_attributes(token: int) -> int:
    count, attribute = 0, lexbor.first_token_attribute(token) if token else 0
    while attribute:
        count, attribute = count + 1, lexbor.next_token_attribute(attribute)
    return count
