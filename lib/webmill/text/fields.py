"""The parts of a page that are weighted apart at query time."""

from enum import IntEnum


class Field(IntEnum):
    MAIN = 0
    TITLE = 1
    HEADING = 2
    TEMPLATE = 3
    ANCHOR = 4
    URL = 5


FIELD_NAMES = [field.name.lower() for field in Field]
FIELD_COUNT = len(Field)

TAG_WEIGHTS = {Field.MAIN: 1, Field.TITLE: 5, Field.HEADING: 3, Field.ANCHOR: 2}
"""What one use of a word counts in Mondou. The template and the URL count nothing."""
