"""Serve a folder on loopback, fast enough that the crawler is what is measured."""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from string import Template

from benchmarks import corpus
from benchmarks.report import BenchmarkError

HOST = "127.0.0.1"
# One process, which stays the caller's user and writes only inside its prefix folder.
CONFIGURATION = Template("""
daemon off;
master_process off;
pid nginx.pid;
error_log stderr crit;
events {}
http {
    types { text/html html; text/plain txt; }
    default_type application/octet-stream;
    access_log off;
    sendfile on;
    keepalive_requests 1000000;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
    uwsgi_temp_path tmp; scgi_temp_path tmp;
    server { listen $host:$port; root "$root"; }
}
""")


@contextmanager
def serve(root: Path) -> Iterator[str]:
    """Yield the URL of root, with a final slash."""
    # Debian keeps nginx in sbin, which is not on an ordinary user's PATH.
    program = shutil.which("nginx", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))
    if program is None:
        raise BenchmarkError("nginx is missing. Install it with: sudo apt-get install nginx-light")
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    with corpus.scratch() as prefix:
        configuration = prefix / "nginx.conf"
        configuration.write_text(CONFIGURATION.substitute(host=HOST, port=port, root=root))
        with subprocess.Popen([program, "-p", prefix, "-c", configuration]) as server:
            try:
                _wait_until_listening(server, port)
                yield f"http://{HOST}:{port}/"
            finally:
                server.terminate()


def _wait_until_listening(server: subprocess.Popen[bytes], port: int) -> None:
    while server.poll() is None:
        with socket.socket() as client:
            if client.connect_ex((HOST, port)) == 0:
                return
        time.sleep(0.02)
    raise BenchmarkError(f"nginx stopped with status {server.returncode} before it listened")
