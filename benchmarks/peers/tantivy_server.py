"""webmill's server with Tantivy in the collection's place: tantivy_server.py STORE INDEX."""

import json
import sys
from pathlib import Path

from benchmarks.peers.tantivy_searcher import Tantivy
from webmill.search.hits import Hit, Hits
from webmill.web.app import create_app
from webmill.web.options import Options
from webmill.web.server import Server


class TantivyCollection:
    """It does less than webmill: it counts no hits, folds no copies and marks no words."""

    is_private, snapshot = False, 1

    def __init__(self, index: Path) -> None:
        self._tantivy = Tantivy(index, 10)

    def search_each(self, queries: list[str], **options: object) -> list[Hits]:
        return [
            Hits((Hit(id, id, title, 0.0, snippet) for id, title, snippet in shown), 0)
            for shown in map(self._tantivy.show, queries)
        ]


def main(store: str, index: str) -> None:
    app = create_app(store, Options(preload=False))

    def when_ready(address: str) -> None:
        app.state.live.collection = TantivyCollection(Path(index))
        print(json.dumps({"address": address}), flush=True)

    Server(app, port=0, when_ready=when_ready).run()


if __name__ == "__main__":
    main(*sys.argv[1:])
