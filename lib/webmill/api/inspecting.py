"""Look into a collection."""

from webmill.api.reader import Reader


class Inspecting(Reader):
    pass
