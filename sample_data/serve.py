"""Serve the three sample sites, each on a free port of 127.0.0.1.

python sample_data/serve.py              print the root URLs and serve until Ctrl-C
python sample_data/serve.py COMMAND ...  run COMMAND with the root URLs appended
"""

import re
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlencode

SITES = ("mills", "grains", "bakery")
# Only these kinds of file are served, which leaves out _redirects.
CONTENT_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".txt": "text/plain",
    ".xml": "application/xml",
}
RESULTS_PER_PAGE = 5
POLL_SECONDS = 0.02  # stopping a server waits this long at most


class Site(ThreadingHTTPServer):
    """One folder, served with its placeholder origins replaced by the URLs in `roots`."""

    request_queue_size = 128  # the default of 5 stalls a crawler that connects in bursts

    def __init__(self, folder: Path, roots: dict[str, str]) -> None:
        self.roots = roots
        self.files = {
            f"/{file.relative_to(folder).as_posix()}": file
            for file in folder.rglob("*")
            if file.suffix in CONTENT_TYPES
        }
        rules = folder / "_redirects"
        lines = rules.read_text(encoding="utf-8").splitlines() if rules.exists() else []
        self.redirects = dict(line.split() for line in lines if line.strip())
        super().__init__(("127.0.0.1", 0), Handler)

    def search(self, query: str) -> str:
        """A page of the pages whose main text has all the words of the parameter q."""
        asked = dict(parse_qsl(query))
        words = set(re.findall(r"\w+", asked.get("q", "").lower()))
        start = int(asked["start"]) if re.fullmatch(r"[0-9]{1,6}", asked.get("start", "")) else 0
        items = []
        for path, file in sorted(self.files.items()):
            html = file.read_text(encoding="utf-8")
            page = re.search(r"<title>(.*?)</title>.*<main>(.*)</main>", html, re.DOTALL)
            text = re.sub(r"<[^>]*>", " ", page[2]).lower() if page else ""
            if page and words and words <= set(re.findall(r"\w+", text)):
                items.append(f'<li><a href="{path.removesuffix("index.html")}">{page[1]}</a>')
        end = start + RESULTS_PER_PAGE
        onward = urlencode(asked | {"start": end}).replace("&", "&amp;")
        return (
            '<!DOCTYPE html><title>Search</title><nav><a href="/">Home</a></nav>'
            f"<p>{len(items)} found<ol>{''.join(items[start:end])}</ol>"
            + (f'<a href="?{onward}">Next</a>' if end < len(items) else "")
        )


class Handler(BaseHTTPRequestHandler):
    server: Site
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        path = unquote(self.path.partition("?")[0])
        if path == "/search":
            page = self.server.search(self.path.partition("?")[2])
            self.reply(HTTPStatus.OK, {"Content-Type": "text/html; charset=utf-8"}, page.encode())
        elif target := self.server.redirects.get(path):
            self.reply(HTTPStatus.MOVED_PERMANENTLY, {"Location": target})
        elif file := self.server.files.get(f"{path}index.html" if path.endswith("/") else path):
            text = file.read_text(encoding="utf-8")
            for name, root in self.server.roots.items():
                text = text.replace(f"http://{name}.test/", root)
            content_type = f"{CONTENT_TYPES[file.suffix]}; charset=utf-8"
            self.reply(HTTPStatus.OK, {"Content-Type": content_type}, text.encode())
        else:
            self.reply(HTTPStatus.NOT_FOUND, {"Content-Type": "text/plain"}, b"Not found\n")

    def do_HEAD(self) -> None:
        self.do_GET()

    def reply(self, status: HTTPStatus, headers: dict[str, str], body: bytes = b"") -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def handle(self) -> None:
        with suppress(ConnectionError):  # a client may hang up at any point
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Log nothing: the terminal belongs to the command being run."""


@contextmanager
def serving() -> Iterator[dict[str, str]]:
    """Serve all the sites; yield each one's root URL, with a trailing slash, by name."""
    roots: dict[str, str] = {}
    with ExitStack() as stack:
        for name in SITES:
            site = stack.enter_context(Site(Path(__file__).resolve().parent / name, roots))
            roots[name] = f"http://127.0.0.1:{site.server_port}/"
            threading.Thread(target=site.serve_forever, args=(POLL_SECONDS,), daemon=True).start()
            stack.callback(site.shutdown)
        yield dict(roots)


def run(command: list[str]) -> int:
    """Run a command and return its exit status as a shell would report it."""
    try:
        status = subprocess.call(command)
    except OSError as error:
        print(f"error: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return 127 if isinstance(error, FileNotFoundError) else 126
    return status if status >= 0 else 128 - status  # negative: killed by that signal


def main(command: list[str]) -> int:
    with suppress(KeyboardInterrupt), serving() as roots:
        if command:
            return run([*command, *roots.values()])
        print(*roots.values(), sep="\n", flush=True)
        threading.Event().wait()
    return 130 if command else 0  # Ctrl-C cuts a command short, but is how serving ends


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
