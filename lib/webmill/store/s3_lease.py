"""A lock on S3: an object that its holder keeps rewriting, and that is empty when it is free."""

import time
from contextlib import suppress
from secrets import token_hex
from threading import Event, Lock, Thread

from webmill.errors import WebmillError
from webmill.store.s3_object import S3Object

RENEWAL_SECONDS = 10.0
EXPIRY_SECONDS = 60.0


class Lease:
    def __init__(self, target: S3Object) -> None:
        self._target, self._holder = target, token_hex(8)
        self._one_write, self._released = Lock(), Event()

    def take(self) -> bool:
        """Watch any holder until it renews, and so is alive, or until its lease has run out."""
        found = seen = self._target.version()
        while found and found.size and found.age <= EXPIRY_SECONDS:
            if seen and found.etag != seen.etag:
                return False
            time.sleep(RENEWAL_SECONDS / 10)
            found = self._target.version()
        if taken := self._target.write(_fresh_content(), self._holder, replacing=found):
            Thread(target=self._keep, name="webmill-lease", daemon=True).start()
        return taken

    def renew(self) -> bool:
        """Return whether the lease is still ours. If so, it is for EXPIRY_SECONDS more."""
        return self._rewrite(_fresh_content(), self._holder)

    def release(self) -> None:
        self._released.set()
        with suppress(WebmillError):  # it then runs out by itself
            self._rewrite(b"", author="nobody")

    def _keep(self) -> None:
        while not self._released.wait(RENEWAL_SECONDS):
            with suppress(WebmillError):  # an outage may end before the lease does
                if not self.renew():
                    return

    def _rewrite(self, content: bytes, author: str) -> bool:
        with self._one_write:
            found = self._target.version()
            if not found or found.author != self._holder:
                return False
            return self._target.write(content, author, replacing=found)


def _fresh_content() -> bytes:
    """An ETag is a hash of the content, so each renewal must differ."""
    return f"held {token_hex(8)}\n".encode()
