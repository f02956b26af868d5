"""What an unfinished run has done so far. Readers never see it, and the next run takes it up."""

import json
import re
from time import time

from webmill.store.folder import Folder
from webmill.store.integrity import fault_of
from webmill.store.kept import NAMED_PART

FOLDER = "runs/checkpoints"
MAX_AGE_SECONDS = 12 * 3600  # the next night's run starts afresh
STORED_PART = re.compile(r'\["(data/[^"]+)"(?:, ?\d+){3}, ?"([0-9a-f]{32})"')


class Checkpoints:
    """Numbered JSON texts. The parts that they name are kept for as long as they are."""

    def __init__(self, folder: Folder) -> None:
        self._folder, self._request = folder, ""

    def begin(self, request: str) -> None:
        """Keep what there is if it is recent and was made for this request, or else start anew."""
        if self.recent_request() != request or not self._are_whole():
            self.discard()
        self._request = f"{request} {int(time())}"

    def recent_request(self) -> str | None:
        """What they were made for, unless they are too old to be taken up."""
        made_for, _, started = (self.read("request") or "").partition(" ")
        return (
            made_for if started.isdecimal() and time() - int(started) <= MAX_AGE_SECONDS else None
        )

    def read(self, name: str | int) -> str | None:
        try:
            return str(self._folder.open(f"{FOLDER}/{name}").read().decode(errors="replace"))
        except FileNotFoundError:
            return None

    def write(self, number: int, text: str) -> None:
        if number == 0:
            self._folder.create_exclusively(f"{FOLDER}/request", self._request.encode())
        self._folder.create_exclusively(f"{FOLDER}/{number}", text.encode())

    def part_names(self) -> set[str]:
        return {name for text in self._texts().values() for name in NAMED_PART.findall(text)}

    def discard(self) -> None:
        self._folder.delete(f"{FOLDER}/request")  # first, so that a part of them is never used
        self._folder.delete_tree(FOLDER)

    def _texts(self) -> dict[int, str]:
        names = filter(str.isdecimal, self._folder.names(FOLDER))
        return {int(name): self.read(name) or "" for name in names}

    def _are_whole(self) -> bool:
        """Nothing is synced before a commit, so a loss of power may have cut any file short."""
        texts = self._texts()
        try:
            for number in range(len(texts)):
                json.loads(texts.get(number, ""))
        except ValueError:
            return False
        parts = {part for text in texts.values() for part in STORED_PART.findall(text)}
        return not any(fault_of(self._folder, name, digest) for name, digest in parts)
