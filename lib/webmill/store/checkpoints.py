"""What an unfinished run has done so far. Readers never see it, and the next run takes it up."""

import re
from time import time

from webmill.store.folder import Folder

FOLDER = "runs/checkpoints"
MAX_AGE_SECONDS = 12 * 3600  # the next night's run starts afresh
PART_NAME = re.compile(r'"((?:data|runs)/[^"]+\.(?:parquet|arrow))"')


class Checkpoints:
    """Numbered JSON texts. The parts that they name are kept for as long as they are."""

    def __init__(self, folder: Folder) -> None:
        self._folder, self._request = folder, ""

    def begin(self, request: str) -> None:
        """Keep what there is if it is recent and was made for this request, or else start anew."""
        made_for, _, started = (self.read("request") or " 0").partition(" ")
        if made_for != request or time() - float(started) > MAX_AGE_SECONDS:
            self.discard()
        self._request = f"{request} {time()}"

    def read(self, name: str | int) -> str | None:
        try:
            return str(self._folder.open(f"{FOLDER}/{name}").read().decode())
        except FileNotFoundError:
            return None

    def write(self, number: int, text: str) -> None:
        if number == 0:
            self._folder.create_exclusively(f"{FOLDER}/request", self._request.encode())
        self._folder.create_exclusively(f"{FOLDER}/{number}", text.encode())

    def part_names(self) -> set[str]:
        texts = (self.read(name) or "" for name in self._folder.names(FOLDER) if name.isdigit())
        return {name for text in texts for name in PART_NAME.findall(text)}

    def discard(self) -> None:
        self._folder.delete(f"{FOLDER}/request")  # first, so that a part of them is never used
        self._folder.delete_tree(FOLDER)
