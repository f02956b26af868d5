"""Small stores of records, each built once for all the tests that ask for it."""

import json
import tempfile
from functools import cache
from pathlib import Path

import webmill
from tests.support import write_jsonl

_FOLDER = tempfile.TemporaryDirectory(prefix="webmill-search-")


def store_of(records, only=("index", "terms"), **settings):
    """Records may be given as {id: text}. A setting's dot is written as two underscores."""
    if isinstance(records, dict):
        records = [{"id": name, "text": text} for name, text in records.items()]
    dotted = {key.replace("__", "."): value for key, value in settings.items()}
    return _built(json.dumps([records, only, dotted]))


def collection_of(records, **options):
    return webmill.open(store_of(records, **options))


def ids(hits):
    return [hit.id for hit in hits]


@cache
def _built(request):
    records, only, settings = json.loads(request)
    folder = Path(tempfile.mkdtemp(dir=_FOLDER.name))
    source = write_jsonl(folder / "records.jsonl", records)
    webmill.run(source, folder / "store", only=only, settings=settings, workers=1)
    return folder / "store"


def _book(name, url, title, text, **columns):
    return {"id": name, "url": url, "title": title, "text": text, "language": "en"} | columns


LIBRARY = [
    _book(
        "rye",
        "https://bakery.example/recipes/rye",
        "Rye bread",
        "Dense loaves need a sour starter.",
        author="Émile Meunier",
        year=1999,
        sold=True,
        day="2020-03-01",
    ),
    _book(
        "wheat",
        "https://www.bakery.example/recipes2/wheat",
        "White loaf",
        "Wheat bread rises well, unlike rye.",
        author="Meunier Frères",
        year=2005,
        sold=False,
        day="2021-07-15",
    ),
    _book(
        "mill",
        "http://notbakery.example:8080/mill",
        "Water mills",
        "The configuration of wheels that grind wheat.",
        author="Anon",
        year=2020,
    ),
    _book(
        "join",
        "https://docs.example/os",
        "Paths",
        "Call os.path.join to build a name.",
        language="en-GB",
    ),
    _book(
        "parts",
        "https://docs.example/walk",
        "Join the path",
        "The os club: join us on the path, join the os path walk.",
    ),
    _book(
        "stat",
        "https://docs.example/pg",
        "Views",
        "See pg_stat_activity, or std::vector, or the flag -Wall. IS NOT NULL.",
    ),
    _book(
        "cheval",
        "https://docs.example/fr",
        "Écurie",
        "Les chevaux blancs mangent la crème.",
        language="fr",
    ),
]
