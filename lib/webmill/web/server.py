"""Run the application on a port."""

import os
import socket
from collections.abc import Callable

import uvicorn
from fastapi import FastAPI

from webmill.errors import WebmillError

BACKLOG = 2048
SHUTDOWN_SECONDS = 5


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
