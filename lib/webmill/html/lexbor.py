"""Call lexbor, the HTML parser inside selectolax, from kernels.

Visiting a page's nodes through Python objects would cost more than parsing it, so kernels use the
functions that lexbor exports. Its objects are addresses here, 0 for none, and a string is a pair
(address, length).
"""

import ctypes
from collections.abc import Callable
from typing import Any

import selectolax.lexbor
from llvmlite import ir

from webmill.kernel import WORD, operation

# Compiled kernels find its functions by their names, among the global symbols of the process.
_library = ctypes.CDLL(selectolax.lexbor.__file__, ctypes.RTLD_GLOBAL)
_STRING = "UniTuple(int64, 2)"
_RESULTS = {"int32": ir.IntType(32), "int64": WORD, _STRING: ir.ArrayType(WORD, 2)}


def _for_python(name: str, arguments: int, result: Any = ctypes.c_void_p) -> Callable[..., Any]:
    return ctypes.CFUNCTYPE(result, *[ctypes.c_void_p] * arguments)((name, _library))


def _call(builder: Any, name: str, arguments: Any, result: Any = WORD) -> Any:
    signature = ir.FunctionType(result, [WORD] * len(arguments))
    declared = builder.module.globals.get(name) or ir.Function(builder.module, signature, name)
    return builder.call(declared, arguments)


def _function(name: str, result: str = "int64") -> Callable[..., Any]:
    kind = _RESULTS[result]
    return operation(result)(lambda builder, *arguments: _call(builder, name, arguments, kind))


def _string_function(name: str) -> Callable[..., Any]:
    """Bind a function that returns a string's address and writes its length."""

    def call(builder: Any, owner: Any) -> Any:
        with builder.goto_entry_block():
            length = builder.alloca(WORD)
        builder.store(WORD(0), length)
        address = _call(builder, name, [owner, builder.ptrtoint(length, WORD)])
        string = builder.insert_value(_RESULTS[_STRING](None), address, 0)
        return builder.insert_value(string, builder.load(length), 1)

    return operation(_STRING)(call)


def _member(position: int, result: str = "int64") -> Callable[..., Any]:
    """Read a structure's member by its position in 8-byte words."""

    def read(builder: Any, structure: Any) -> Any:
        address = builder.add(structure, WORD(8 * position))
        return builder.load(builder.inttoptr(address, _RESULTS[result].as_pointer()))

    return operation(result)(read)


create_parser = _for_python("lxb_html_parser_create", 0)
init_parser = _for_python("lxb_html_parser_init", 1, ctypes.c_int)
set_options = _for_python("lxb_html_parser_dom_opt_set_noi", 2, None)
destroy_parser = _for_python("lxb_html_parser_destroy", 1)
begin_document = _for_python("lxb_html_parse_chunk_begin", 1)
destroy_document = _for_python("lxb_html_document_destroy", 1)

parse_chunk = _function("lxb_html_parse_chunk_process", "int32")
end_document = _function("lxb_html_parse_chunk_end", "int32")
tokenizer_of = _function("lxb_html_parser_tokenizer_noi")
tree_builder_of = _function("lxb_html_parser_tree_noi")
node_arena = _function("lxb_html_document_mraw_noi")
text_arena = _function("lxb_html_document_mraw_text_noi")
array_length = _function("lexbor_array_length_noi")

name_of = _string_function("lxb_dom_attr_local_name_noi")

# These positions are why setup.cfg pins selectolax. The tests of the walk and the limits read each.
tag_of = _member(1)  # lxb_dom_node_t.local_name
next_sibling = _member(5)  # lxb_dom_node_t.next
parent = _member(7)  # lxb_dom_node_t.parent
first_child = _member(8)  # lxb_dom_node_t.first_child
text_of = _member(12, _STRING)  # lxb_dom_character_data_t.data
first_attribute = _member(15)  # lxb_dom_element_t.first_attr
value_string = _member(14)  # lxb_dom_attr_t.value
next_attribute = _member(16)  # lxb_dom_attr_t.next
string_in = _member(0, _STRING)  # lexbor_str_t
open_elements = _member(4)  # lxb_html_tree_t.open_elements
open_formatting = _member(5)  # lxb_html_tree_t.active_formatting
current_token = _member(8)  # lxb_html_tokenizer_t.token
first_token_attribute = _member(4)  # lxb_html_token_t.attr_first
next_token_attribute = _member(7)  # lxb_html_token_attr_t.next
memory_of = _member(0)  # lexbor_mraw_t.mem
first_slab = _member(1)  # lexbor_mem_t.chunk_first
slab_size = _member(2)  # lexbor_mem_chunk_t.size
next_slab = _member(3)  # lexbor_mem_chunk_t.next


def tag_ids(names: str) -> list[int]:
    """lexbor's numbers for some standard elements."""
    document = selectolax.lexbor.LexborHTMLParser("")
    return [int(document.create_node(name).tag_id) for name in names.split()]
