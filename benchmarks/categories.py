"""Every method's accuracy on every labelled collection, against TF-IDF with a linear SVM."""

import csv
import json
import re
import tarfile
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import get_args

import webmill
from benchmarks import corpus
from benchmarks.measure import peer_script
from benchmarks.quality import Score
from benchmarks.report import Row, note, versioned
from webmill import urls
from webmill.categories.settings import MethodName

DATA = corpus.SHARED / "data" / "categories"
UNIVERSITIES = ("cornell", "texas", "washington", "wisconsin")
TARGETS = {
    "20newsgroups": {"default": 0.86, "knn": 0.804, "rocchio": 0.791},
    "cora": {"default": 0.885},
}
# The names of these collections' categories are not words that their pages use.
METHODS = [method for method in get_args(MethodName) if method != "names"]
ON_LINKS_ALONE = ("cocitation", "coupling", "amsler")
PEER = f"{versioned('scikit-learn')}, TF-IDF and LinearSVC"

Split = tuple[Path, Path]


def compare(_: int) -> Iterator[Row]:
    with corpus.scratch() as folder:
        for name, targets in TARGETS.items():
            split = DATA / name / "train.csv", DATA / name / "test.csv"
            yield from compare_on(name, DATA / name / "docs.jsonl.gz", [split], targets, folder)
        yield from compare_on("WebKB", *unpack_webkb(folder), {}, folder)


def compare_on(
    name: str, source: Path, splits: list[Split], targets: dict[str, float], folder: Path
) -> Iterator[Row]:
    webmill.run(source, store := folder / name, only="terms", settings={"store.keep": 1})
    documents, has_links = texts_of(store), webmill.open(store).tables["links"] > 0
    theirs = mean(peer_accuracy(documents, *split) for split in splits)
    ours = {}
    for method in METHODS:
        if has_links or method not in ON_LINKS_ALONE:
            ours[method] = mean(accuracy(store, method, *split) for split in splits)
    for method, value in ours.items():
        least = targets.get(method, ours["text"] if method == "default" else None)
        yield Score(f"accuracy on {name}: {method}", PEER, theirs, value, at_least=least)


def accuracy(store: Path, method: str, train: Path, test: Path) -> float:
    settings = {"categories.labels": train, "categories.method": method}
    report = webmill.run(store=store, only="categories", settings=settings).jobs[-1]
    scores = webmill.open(store).score_categories(test)
    note(
        f"  {store.name}, {test.stem}, {method}: accuracy {scores.accuracy:.4f}, micro F1 "
        f"{scores.micro_f1:.4f}, macro F1 {scores.macro_f1:.4f}, {report.seconds:.1f} s"
    )
    return scores.accuracy


def texts_of(store: Path) -> Path:
    pages = webmill.open(store).table("pages").select(["id", "title", "text"]).to_pylist()
    texts = ((page["id"], f"{page['title']}\n{page['text']}") for page in pages)
    corpus.write_documents(texts, path := store.with_suffix(".parquet"))
    return path


def peer_accuracy(documents: Path, train: Path, test: Path) -> float:
    output = peer_script(documents.parent, "linear_svc.py", documents, train)()
    filed = json.loads(output.read_text())["filed"]
    with test.open() as file:
        value = mean(filed[row["id"]] == row["category"] for row in csv.DictReader(file))
    note(f"  {documents.stem}, {test.stem}, the peer: accuracy {value:.4f}")
    return value


def unpack_webkb(folder: Path) -> tuple[Path, list[Split]]:
    """As records, which are read and never fetched. Each university is held out in turn."""
    pages = {}
    with tarfile.open(DATA / "webkb.tar.gz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            category, university, name = member.name.split("/")[-3:]
            html = archive.extractfile(member).read().decode("latin-1")
            if re.match(r"[\w-]+: |HTTP/", html):
                html = re.split(r"\r?\n\r?\n", html, maxsplit=1)[-1]
            url = re.sub("^([a-z]+)_", r"\1:", name.replace("^", "/"))
            pages[urls.normalise(url) or url] = html, category, university
    records = (json.dumps({"url": url, "html": page[0]}) for url, page in pages.items())
    (source := folder / "webkb.jsonl").write_text("\n".join(records))
    splits = [(folder / f"not-{one}.csv", folder / f"{one}.csv") for one in UNIVERSITIES]
    for held_out, split in zip(UNIVERSITIES, splits, strict=True):
        for is_test, path in enumerate(split):
            rows = (
                (url, page[1]) for url, page in pages.items() if (page[2] == held_out) == is_test
            )
            with path.open("w", newline="") as file:
                csv.writer(file).writerows([("id", "category"), *rows])
    return source, splits
