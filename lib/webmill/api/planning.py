"""Plan what to read."""

from webmill.api.reader import Reader


class Planning(Reader):
    pass
