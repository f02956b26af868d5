"""Exchange HTTP messages with one origin.

aiohttp connects, speaks TLS, passes proxies and parses. Its sessions are left out: they take twice
as long as all of that, for cookies, redirects and retries, which a crawler must not leave to them.
"""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from aiohttp import BaseConnector, ClientRequest, ClientTimeout, StreamReader
from aiohttp.http import RawResponseMessage, StreamWriter
from yarl import URL

MAX_HEADER_BYTES = 1 << 16
MAX_HEADERS = 256
NO_TIMEOUT = ClientTimeout()


class Route:
    def __init__(
        self, connector: BaseConnector, origin: str, headers: Mapping[str, str], proxy: URL | None
    ) -> None:
        self._connector = connector
        self._model = ClientRequest("GET", URL(origin, encoded=True), headers=headers, proxy=proxy)
        # Only a proxy that we talk to directly is told the whole URL.
        self._implied = "" if proxy and origin.startswith("http:") else origin

    @asynccontextmanager
    async def exchange(
        self, url: str, headers: Mapping[str, str], body: bytes | None = None
    ) -> AsyncIterator[tuple[RawResponseMessage, StreamReader]]:
        """GET a URL, or POST a body to it. The connection is used again if the answer was read."""
        connection = await self._connector.connect(self._model, [], NO_TIMEOUT)
        try:
            protocol = connection.protocol
            assert protocol is not None
            protocol.set_response_params(
                read_until_eof=True,
                auto_decompress=False,  # aiohttp takes a stream that was cut short for a whole one
                read_bufsize=1 << 20,
                max_field_size=MAX_HEADER_BYTES,
                max_headers=MAX_HEADERS,
            )
            (sent := self._model.headers.copy()).update(headers)
            if body is not None:
                sent["Content-Length"] = str(len(body))
            target = url.removeprefix(self._implied)
            writer = StreamWriter(protocol, self._model.loop)
            await writer.write_headers(
                f"{'GET' if body is None else 'POST'} {target} HTTP/1.1", sent
            )
            await writer.write_eof(body or b"")
            head, content = await protocol.read()
            while head.code < 200 and head.code != 101:  # such as 103 Early Hints
                head, content = await protocol.read()
            yield head, content
        except BaseException:
            connection.close()
            raise
        connection.release()
