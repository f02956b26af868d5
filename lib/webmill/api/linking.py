"""Questions about links."""

from webmill.api.reader import Reader


class Linking(Reader):
    pass
