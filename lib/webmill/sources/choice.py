"""Leave out the files that come with a collection without being part of it."""

from collections.abc import Sequence

from webmill.sources.files import File, Skip, printable
from webmill.sources.formats import FORMATS, RECORD_FORMATS, format_of, suffix_of
from webmill.sources.patterns import matcher

ASSET_SUFFIXES = {".css", ".js", ".mjs", ".map", ".json", ".xml", ".webmanifest"}
ASSETS_PER_PAGE = 5  # a folder with more is a program that happens to hold some HTML


def chosen_files(files: list[File], include: Sequence[str], skip: Skip) -> list[File]:
    if include:
        is_included = matcher(include)
        reason, kept = "not in read.include", [file for file in files if is_included(file.name)]
    elif corpus := _beir_corpus(files):
        reason, kept = "not the corpus of its BEIR folder", corpus
    else:
        reason, kept = "asset of a site", _without_assets(files)
    paths = {file.path for file in kept}
    for file in files:
        if file.path not in paths:
            skip(printable(file.path), reason, "")
    return kept


def _beir_corpus(files: list[File]) -> list[File]:
    def records(stem: str) -> list[File]:
        starts = f"{stem}.", f"{stem}/"
        found = (file for file in files if file.name.startswith(starts) and not file.is_named)
        return [file for file in found if format_of(file.name) in RECORD_FORMATS]

    return records("corpus") if records("queries") else []


def _without_assets(files: list[File]) -> list[File]:
    """A site's scripts and styles are not pages, and its CSV files are downloads."""
    suffixes = [suffix_of(file.name) for file in files]
    are_assets = [
        each in ASSET_SUFFIXES or FORMATS.get(each) in RECORD_FORMATS for each in suffixes
    ]
    pages = sum(FORMATS.get(each) in ("html", "xhtml") for each in suffixes)
    if ASSETS_PER_PAGE * pages < sum(are_assets):
        return files
    pairs = zip(files, are_assets, strict=True)
    return [file for file, is_asset in pairs if file.is_named or not is_asset]
