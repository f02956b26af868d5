"""Exchange HTTP messages with one origin.

aiohttp connects, speaks TLS, passes proxies and parses. Its sessions are left out: they take twice
as long as all of that, for cookies, redirects and retries, which a crawler must not leave to them.
"""

from collections.abc import Mapping

from aiohttp import BaseConnector, ClientConnectionError, ClientRequest, ClientTimeout, StreamReader
from aiohttp.connector import Connection
from aiohttp.http import HttpProcessingError, RawResponseMessage, StreamWriter
from yarl import URL

MAX_HEADER_BYTES = 1 << 16
MAX_HEADERS = 256
MAX_IDLE_CONNECTIONS = 300  # with the open requests, below the usual limit of 1,024 open files


class Route:
    def __init__(
        self,
        connector: BaseConnector,
        origin: str,
        headers: Mapping[str, str],
        proxy: URL | None,
        all_idle: set[Connection],
    ) -> None:
        """`all_idle` holds the idle connections of every route, so that they can be limited."""
        self._connector, self._all_idle = connector, all_idle
        self._model = ClientRequest("GET", URL(origin, encoded=True), headers=headers, proxy=proxy)
        # Only a proxy that we talk to directly is told the whole URL.
        self._implied = "" if proxy and origin.startswith("http:") else origin
        self._idle: list[Connection] = []
        self._keeps_alive = True

    async def connect(self) -> Connection:
        """An idle connection that is fit for another request, or else a new one."""
        while self._idle:
            if _is_fit(connection := self._take_idle()):
                return connection
            connection.close()
        return await self._connector.connect(self._model, [], ClientTimeout())

    async def ask(
        self, connection: Connection, url: str, headers: Mapping[str, str], body: bytes | None
    ) -> tuple[RawResponseMessage, StreamReader]:
        """GET a URL, or POST a body to it."""
        protocol, sent = connection.protocol, self._model.headers.copy()
        assert protocol is not None
        # A new parser, since the last may have begun on bytes beyond the end of its answer.
        protocol.set_response_params(
            read_until_eof=True,
            auto_decompress=False,  # aiohttp takes a stream that was cut short for a whole one
            read_bufsize=1 << 20,
            max_field_size=MAX_HEADER_BYTES,
            max_headers=MAX_HEADERS,
        )
        sent.update(headers)
        if body is not None:
            sent["Content-Length"] = str(len(body))
        method, target = "GET" if body is None else "POST", url.removeprefix(self._implied)
        writer = StreamWriter(protocol, self._model.loop)
        try:
            await writer.write_headers(f"{method} {target} HTTP/1.1", sent)
            await writer.write_eof(body or b"")
            head, content = await protocol.read()
        except (ClientConnectionError, HttpProcessingError):
            # The server may close connections unannounced, or send more than it declared.
            # A retry should not meet the same fate.
            self._keeps_alive = False
            raise
        while head.code < 200 and head.code != 101:  # such as 103 Early Hints
            head, content = await protocol.read()
        return head, content

    def release(self, connection: Connection) -> None:
        """Keep a connection for the next request, if its answer was read to the end."""
        if self._keeps_alive and _is_fit(connection) and len(self._all_idle) < MAX_IDLE_CONNECTIONS:
            self._idle.append(connection)
            self._all_idle.add(connection)
        else:
            connection.close()

    def hang_up(self) -> None:
        while self._idle:
            self._take_idle().close()

    def _take_idle(self) -> Connection:
        self._all_idle.remove(self._idle[-1])
        return self._idle.pop()


def _is_fit(connection: Connection) -> bool:
    protocol = connection.protocol
    return protocol is not None and protocol.is_connected() and not protocol.should_close
