"""Tantivy, indexed with webmill's own pages and searched on one thread."""

import hashlib
from importlib.metadata import version
from pathlib import Path

import pyarrow as pa
from tantivy import Document, Index, SchemaBuilder, SnippetGenerator

from benchmarks import corpus

HEAP_BYTES = 3_000_000_000  # one segment, which is quickest to search
SNIPPET_CHARACTERS = 220


def build_index(pages: pa.Table) -> Path:
    """Return the index's folder, which is kept for the same input. Documents keep their order."""
    digest = hashlib.sha256(version("tantivy").encode())
    for page in _rows(pages):
        digest.update(f"{page['id']}\0{page['title']}\0{page['text']}\0".encode())
    folder = corpus.WORK / f"tantivy-{digest.hexdigest()[:16]}"
    if not folder.exists():
        schema = SchemaBuilder()
        schema.add_text_field("id", stored=True, tokenizer_name="raw", index_option="basic")
        schema.add_text_field("title", stored=True, tokenizer_name="raw", index_option="basic")
        # One field, since a query over two takes Tantivy twice the work.
        schema.add_text_field("text", stored=True, tokenizer_name="en_stem")
        with corpus.scratch() as parent:
            (unfinished := parent / folder.name).mkdir()
            writer = Index(schema.build(), str(unfinished)).writer(HEAP_BYTES, 1)
            for page in _rows(pages):
                writer.add_document(Document(**page | {"text": f"{page['title']}\n{page['text']}"}))
            writer.commit()
            writer.wait_merging_threads()
            unfinished.rename(folder)
    return folder


def _rows(pages: pa.Table):
    batches = pages.select(["id", "title", "text"]).to_batches(256)
    return (page for batch in batches for page in batch.to_pylist())


class Tantivy:
    def __init__(self, folder: Path, k: int) -> None:
        self.index, self.k = Index.open(str(folder)), k
        self.searcher = self.index.searcher()

    def search(self, queries: list[str]) -> list[list]:
        """The addresses of each query's hits. Counting the rest would stop it from pruning."""
        parse, search = self.index.parse_query, self.searcher.search
        return [search(parse(query, ["text"]), self.k, count=False).hits for query in queries]

    def ids(self, hits: list) -> list[str]:
        return [self.searcher.doc(address)["id"][0] for _, address in hits]

    def show(self, typed: str) -> list[tuple[str, str, str]]:
        """The id, title and snippet of each hit."""
        query = self.index.parse_query(typed, ["text"])
        snippets = SnippetGenerator.create(self.searcher, query, self.index.schema, "text")
        snippets.set_max_num_chars(SNIPPET_CHARACTERS)
        hits = self.searcher.search(query, self.k, count=False).hits
        pages = [self.searcher.doc(address) for _, address in hits]
        return [(p["id"][0], p["title"][0], snippets.snippet_from_doc(p).fragment()) for p in pages]
