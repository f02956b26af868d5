"""Run the application on a port."""

import os
import socket
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import uvicorn
from fastapi import FastAPI

from webmill.errors import WebmillError
from webmill.settings import PathLike
from webmill.web.app import create_app
from webmill.web.options import Options

BACKLOG = 2048
SHUTDOWN_SECONDS = 5


@dataclass(frozen=True)
class Serving:
    address: str
    link: str
    """It holds the token, which opens the pipeline pages."""
    token: str
    snapshot: int
    is_private: bool
    """Whether every page needs the token."""


def serve(
    store: PathLike = "store",
    *,
    port: int = 8000,
    host: str = "127.0.0.1",
    conf: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    when_ready: Callable[[Serving], None] = lambda serving: print(serving.link, flush=True),
    **options: Any,
) -> None:
    """Answer browsers and programs until Ctrl-C. The further arguments are those of `Options`."""
    chosen = Options(**options)
    chosen = replace(chosen, allow_hosts=[host, *chosen.allow_hosts])
    app = create_app(store, chosen, conf=conf, settings=settings)

    def announce(address: str) -> None:
        collection = app.state.live.collection
        link = f"{chosen.base_url or address}?token={chosen.token}"
        is_private = collection.is_private and not chosen.public
        when_ready(Serving(address, link, chosen.token, collection.snapshot, is_private))

    with suppress(KeyboardInterrupt):
        Server(app, host, port, announce).run()


class Server(uvicorn.Server):
    """Listens from when it is made, and answers during `run()`. Port 0 takes any free one."""

    def __init__(
        self,
        app: FastAPI,
        host: str = "127.0.0.1",
        port: int = 8000,
        when_ready: Callable[[str], None] = lambda address: None,
    ) -> None:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self._socket = socket.create_server((host, port), family=family, backlog=BACKLOG)
        except OSError as error:
            cause = (
                os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
            )
            raise WebmillError(
                f"cannot listen on {host} port {port} ({cause}): choose another --port or --host"
            ) from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        local = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        name = f"[{local}]" if ":" in local else local
        self.address = f"http://{name}:{self._socket.getsockname()[1]}/"
        self._when_ready = when_ready
        # An access log would hold visitors' addresses, their queries and the token.
        config = uvicorn.Config(
            app,
            access_log=False,
            log_level="warning",
            server_header=False,
            ws="none",
            lifespan="on",
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        super().__init__(config)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([self._socket])
        if self.started:
            self._when_ready(self.address)
