"""Suggest keywords for a query."""

from webmill.api.reader import Reader


class Suggesting(Reader):
    pass
