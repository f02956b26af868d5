"""How each kind of answer is printed. All text from a store passes `one_line`."""
