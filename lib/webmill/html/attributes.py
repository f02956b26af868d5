"""Read an element's attributes in a kernel, where words are compared by their hashes."""

import numpy as np

from webmill.html import lexbor
from webmill.html.elements import PART_TRAITS, WORD_TRAITS
from webmill.html.strings import hash_bytes
from webmill.kernel import Array, inline, load_byte, signed

SPACE, LOWER_CASE, ZERO, NINE = 0x20, 0x20, 0x30, 0x39
MULTIPLIER = 0x100000001B3
SMALL_A, SMALL_Z = b"az"
SLOTS = 2048
MEMO_ROWS = 1024
PART = 1  # the seed of the parts of a class or an id


def key(word: str, seed: int = 0) -> int:
    """The hash of a word in any case. A word in an attribute is seeded with the name's hash."""
    for byte in word.encode():
        seed = (int(seed) * MULTIPLIER + (byte | LOWER_CASE)) % 2**64
    return signed(np.uint64(seed))


def _hash_table() -> Array:
    """Rows of (hash, traits). A telling attribute's name has a row too, with no traits."""
    entries = {key(name): 0 for name in WORD_TRAITS} | {
        key(word, key(name)): traits
        for name, groups in WORD_TRAITS.items()
        for traits, words in groups.items()
        for word in words.split()
    }
    entries |= {
        key(part, PART): traits for traits, parts in PART_TRAITS.items() for part in parts.split()
    }
    table = np.zeros((SLOTS, 2), np.int64)
    for hashed, traits in entries.items():
        slot = hashed % SLOTS
        while table[slot, 0]:
            slot = (slot + 1) % SLOTS
        table[slot] = hashed, traits
    return table


_TABLE = _hash_table()
CLASS, ID = key("class"), key("id")


@inline
def attribute(node: int, name: int) -> tuple[int, int]:
    """The value of the attribute whose name has this key. Its length is -1 if there is none."""
    each = lexbor.first_attribute(node)
    while each:
        if key_of(lexbor.name_of(each)) == name:
            return _value_of(each)
        each = lexbor.next_attribute(each)
    return 0, -1


def new_memo() -> Array:
    """Rows of (hash, traits, first class) for the latest attributes, since pages repeat a few."""
    return np.zeros((MEMO_ROWS, 3), np.int64)


@inline
def read_attributes(node: int, is_block: bool, memo: Array) -> tuple[int, int]:
    """The traits that an element's attributes give it, and the key of a block's first class."""
    traits, first_class, each = 0, 0, lexbor.first_attribute(node)
    while each:
        name = key_of(lexbor.name_of(each))
        if _TABLE[_slot(name), 0]:
            address, length = _value_of(each)
            hashed = hash_bytes(address, length, (name + is_block) * MULTIPLIER)
            row = hashed >> 40 & (MEMO_ROWS - 1)
            if memo[row, 0] != hashed:
                memo[row, 0], memo[row, 1] = hashed, _traits_of_words(name, address, length)
                if is_block and name in (CLASS, ID):
                    memo[row, 1] |= _traits_of_parts(address, length)
                memo[row, 2] = _stem(address, length) if is_block and name == CLASS else 0
            traits, first_class = traits | memo[row, 1], first_class | memo[row, 2]
        each = lexbor.next_attribute(each)
    return traits, first_class


@inline
def _value_of(attribute: int) -> tuple[int, int]:
    string = lexbor.value_string(attribute)
    return lexbor.string_in(string) if string else (0, 0)


@inline
def _traits_of_words(name: int, address: int, length: int) -> int:
    traits, word = 0, name
    for at in range(length + 1):
        if at < length and load_byte(address + at) > SPACE:
            word = word * MULTIPLIER + (load_byte(address + at) | LOWER_CASE)
        else:
            traits, word = traits | _TABLE[_slot(word), 1], name
    return traits


@inline
def _traits_of_parts(address: int, length: int) -> int:
    """A part is a run of letters, and ends where a capital follows a small one."""
    traits, part, was_small = 0, signed(PART), False
    for at in range(length + 1):
        byte = signed(load_byte(address + at)) if at < length else 0
        is_letter, is_small = SMALL_A <= byte | LOWER_CASE <= SMALL_Z, SMALL_A <= byte <= SMALL_Z
        if not is_letter or (was_small and not is_small):
            traits, part = traits | _TABLE[_slot(part), 1], signed(PART)
        part, was_small = part * MULTIPLIER + (byte | LOWER_CASE) if is_letter else part, is_small
    return traits


@inline
def _stem(address: int, length: int) -> int:
    """The key of a first word, up to any digit: post-12 and post-31 are one class."""
    size = 0
    while size < length and load_byte(address + size) > SPACE:
        if ZERO <= load_byte(address + size) <= NINE:
            break
        size += 1
    return key_of((address, size))


@inline
def key_of(string: tuple[int, int]) -> int:
    hashed = 0
    for at in range(string[0], string[0] + string[1]):
        hashed = hashed * MULTIPLIER + (load_byte(at) | LOWER_CASE)
    return hashed


@inline
def _slot(hashed: int) -> int:
    """The row that holds a hash, or an empty one."""
    slot = hashed & (SLOTS - 1)
    while _TABLE[slot, 0] != 0 and _TABLE[slot, 0] != hashed:
        slot = (slot + 1) & (SLOTS - 1)
    return slot
