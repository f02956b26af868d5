"""Call lexbor's DOM functions from kernels.

selectolax parses a page with lexbor. Visiting the nodes through Python objects would cost more than
the parsing, so kernels visit them through the accessors that lexbor exports for bindings. Nodes
are addresses, 0 for none, and are valid while their LexborHTMLParser lives.
"""

import ctypes
from collections.abc import Callable
from typing import Any

import llvmlite.binding
import selectolax.lexbor
from llvmlite import ir
from numba.core import cgutils, types

from webmill.kernel import WORD, operation

_library = ctypes.CDLL(selectolax.lexbor.__file__)


def _bind(name: str, result: Any = types.int64) -> Callable[..., Any]:
    llvmlite.binding.add_symbol(name, ctypes.cast(getattr(_library, name), ctypes.c_void_p).value)

    def call(builder: Any, *arguments: Any) -> Any:
        signature = ir.FunctionType(ir.IntType(result.bitwidth), [WORD] * len(arguments))
        return builder.call(
            cgutils.get_or_insert_function(builder.module, signature, name), arguments
        )

    return operation(result)(call)


first_child = _bind("lxb_dom_node_first_child_noi")
next_sibling = _bind("lxb_dom_node_next_noi")
parent = _bind("lxb_dom_node_parent_noi")
tag_of = _bind("lxb_dom_node_tag_id_noi")
text_of = _bind("lxb_dom_node_text_content")
"""(node, address that receives the length) -> address of the text, which the document owns."""
attribute_of = _bind("lxb_dom_element_get_attribute")
"""(element, address of a name, its length, address that receives the length) -> address or 0."""


def tag_id(name: str) -> int:
    """lexbor's number for a standard element."""
    return int(selectolax.lexbor.LexborHTMLParser("").create_node(name).tag_id)
