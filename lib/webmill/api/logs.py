"""What the query logs relate to a query."""

from webmill.api.reader import Reader


class LogMining(Reader):
    pass
