"""Checkpoints are taken up only while they are recent, whole, and for the same request."""

import json

import pytest

from webmill.graph.tables import RANKS
from webmill.store import checkpoints
from webmill.store.checkpoints import Checkpoints
from webmill.store.folder import Folder
from webmill.store.parts import write_part


@pytest.mark.parametrize("harm", [None, "other request", "age", "part", "0", "1", "request"])
def test_what_a_loss_of_power_cut_short_is_not_resumed(tmp_path, monkeypatch, harm):
    folder = Folder(tmp_path)
    part = write_part(folder, "run", RANKS, 0, RANKS.conform({"id": ["a"], "pagerank": [1.0]}))
    saved = Checkpoints(folder)
    saved.begin("crawl")
    saved.write(0, "[]")
    saved.write(1, json.dumps([part], separators=(",", ":")))
    if harm == "age":
        monkeypatch.setattr(checkpoints, "MAX_AGE_SECONDS", -1)
    elif harm in ("part", "0", "1", "request"):
        folder.create(part.name if harm == "part" else f"{checkpoints.FOLDER}/{harm}").close()
    later = Checkpoints(folder)
    later.begin("another" if harm == "other request" else "crawl")
    assert later.part_names() == (set() if harm else {part.name})
