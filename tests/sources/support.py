"""Read a source in this process, as the job's tasks would."""

import gzip
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from webmill.sources.batches import Reader, Unparsed
from webmill.sources.pieces import in_tasks, list_pieces
from webmill.sources.settings import ReadSettings


class Result(NamedTuple):
    rows: list
    skipped: list

    @property
    def ids(self):
        return [row["id"] for row in self.rows]

    @property
    def texts(self):
        return {row["id"]: (row["text"] or "").strip() for row in self.rows}

    @property
    def reasons(self):
        return [reason for _, reason, _ in self.skipped]


def read(location, prefix="", **settings):
    settings, result = ReadSettings(**settings), Result([], [])

    def skip(*entry):
        result.skipped.append(entry)

    reader = Reader(settings, skip)
    for pieces in in_tasks(list_pieces(str(location), prefix, 0, "", settings, skip), settings):
        for batch in reader.cut(pieces):
            shared = Unparsed.from_row(batch.to_row()) if reader.is_worth_sharing(batch) else batch
            result.rows.extend(reader.parse(shared).to_pylist())
    return result


def attributes(row):
    return {entry["name"]: entry["value"] for entry in row["attributes"]}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def saved(folder, name, content):
    return write(folder, {name: content}) / name


def record(url, block, kind="response", date="2024-05-01T10:00:00Z"):
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Date: {date}\r\n"
        f"Content-Type: application/http; msgtype={kind}\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return head.encode() + block + b"\r\n\r\n"


def response(url, body, *headers, status=200, **options):
    lines = [f"HTTP/1.1 {status} X", "Content-Type: text/html", *headers, "", ""]
    body = body if isinstance(body, bytes) else body.encode()
    return record(url, "\r\n".join(lines).encode() + body, **options)


def members(*records):
    return b"".join(gzip.compress(one, mtime=0) for one in records)


@contextmanager
def serving_files(files, *, ranges=True, cut_at=None):
    """Serve bytes by path on loopback; a string redirects. Yields the root and the paths asked."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            content = files.get(self.path)
            if not isinstance(content, bytes):
                self.send_response(302 if content else 404)
                self.send_header("Location", content or "")
                return self.end_headers()
            span = re.match(r"bytes=(\d+)-(\d*)", self.headers["Range"] or "") if ranges else None
            start, end = (int(span[1]), int(span[2] or len(content)) + 1) if span else (0, None)
            self.send_response(206 if span else 200)
            self.send_header("Content-Range", f"bytes {start}-{end}/{len(content)}")
            self.send_header("Content-Length", len(content[start:end]))
            self.send_header("Last-Modified", "Thu, 01 Jan 1970 00:00:07 GMT")
            self.end_headers()
            return self.wfile.write(content[start:end][: None if self.headers["Range"] else cut_at])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()
