"""Servers for the tests, and the addresses of all the pages."""

import shutil
import threading
from contextlib import contextmanager
from urllib.parse import urlencode

import httpx
import pytest

from webmill.web.app import create_app
from webmill.web.options import Options
from webmill.web.server import Server

TOKEN = "a-token-for-the-tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}

MARKUP = '"><img src=x onerror="document.title=1"><script>document.title=1</script>'
ODD_ID = f"odd/{MARKUP}"
"""A page whose every field is markup. So are its category, and a query in the log."""
ODD_URL = "javascript:document.title=1"
COPIED = "The heron stands in the race below the sluice and waits there all morning for eels. " * 2

PUBLIC_PAGES = [
    "/",
    "/search?q=rye&explain=1",
    "/search?q=heron",
    "/keywords?q=flour",
    "/plan?q=sourdough",
    "/catalogue",
    "/catalogue?category=food",
    "/copies",
    f"/page?{urlencode({'id': ODD_ID})}",
    "/docs",
]
PIPELINE_PAGES = ["/pipeline", "/crawl", "/links", "/words", "/tables", "/table?table=pages"]


def app_of(store, **options):
    return create_app(store, Options(token=TOKEN, **options))


@contextmanager
def running(app):
    """A client of a real server on a free port of loopback."""
    is_ready = threading.Event()
    server = Server(app, port=0, when_ready=lambda address: is_ready.set())
    (thread := threading.Thread(target=server.run, daemon=True)).start()
    try:
        while not is_ready.wait(0.05):
            assert thread.is_alive(), "the server did not start"
        with httpx.Client(base_url=server.address, timeout=120, trust_env=False) as client:
            yield client
    finally:
        server.should_exit = True
        thread.join()


def program(name):
    if not (path := shutil.which(name) or shutil.which(name, path="/usr/sbin")):
        pytest.skip(f"needs the program {name}")
    return path
