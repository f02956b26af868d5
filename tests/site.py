"""A scriptable web server on loopback, with a log of the requests that it got."""

import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    wait: float = 0.0
    """Seconds before it is sent."""


class Visit(NamedTuple):
    path: str
    time: float
    headers: Message
    posted: str | None = None


SILENCE = Reply(wait=3600)


def page(text="", *links, head=""):
    anchors = "".join(f'<a href="{link}">link</a> ' for link in links)
    return f"<!doctype html><html><head>{head}</head><body><p>{text}</p>{anchors}</body></html>"


def redirect(location, status=302):
    return Reply(status=status, headers={"Location": location})


def typed(body, content_type, **options):
    return Reply(body, headers={"Content-Type": content_type}, **options)


def sitemap(*urls, index=False):
    root, entry = ("sitemapindex", "sitemap") if index else ("urlset", "url")
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return f'<?xml version="1.0"?><{root} xmlns="{namespace}">{entries}</{root}>'


class Site:
    """Serves `routes`, which may change while it runs. Use it in a `with`.

    A route is one of:
    - HTML, as text or bytes, or a Reply;
    - a list of routes, used in turn, of which the last stays;
    - a function from the Visit to a route;
    - an iterator of raw bytes, after which the connection closes.
    The route "*" gets every other path. Without it, those are 404.
    """

    def __init__(self, routes=None, host="127.0.0.1", port=0, tls=None):
        self.routes, self.log = routes or {}, []
        self._closed = threading.Event()
        self._server = _Server((host, port), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.root = f"{'https' if tls else 'http'}://{host}:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        """From now on the port refuses connections."""
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def url(self, path="/"):
        return self.root + path

    @property
    def paths(self):
        return [visit.path for visit in self.log]

    def answer(self, visit):
        self.log.append(visit)
        route = self.routes.get(visit.path, self.routes.get("*"))
        while isinstance(route, list) or callable(route):
            if callable(route):
                route = route(visit)
            else:
                route = route.pop(0) if len(route) > 1 else route[0]
        route = Reply(status=404) if route is None else route
        route = Reply(route) if isinstance(route, str | bytes) else route
        if isinstance(route, Reply) and route.wait:
            self._closed.wait(route.wait)
        return route


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def server_bind(self):  # the inherited one looks up the address's name
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):  # clients hang up on purpose
            super().handle()

    def do_POST(self):
        self.do_GET(self.rfile.read(int(self.headers["Content-Length"])).decode())

    def do_GET(self, posted=None):
        reply = self.server.site.answer(Visit(self.path, time.monotonic(), self.headers, posted))
        if not isinstance(reply, Reply):
            self.close_connection = True
            self.wfile.writelines(reply)
            return
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body)}
        lines = [f"{name}: {value}\r\n" for name, value in (headers | reply.headers).items()]
        self.wfile.write(f"HTTP/1.1 {reply.status} -\r\n{''.join(lines)}\r\n".encode() + body)
