"""Questions about copies."""

from webmill.api.reader import Reader


class Copying(Reader):
    pass
