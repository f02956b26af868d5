"""Questions about categories."""

from webmill.api.reader import Reader


class Filing(Reader):
    pass
