"""Index and store a Parquet file's ids and texts: tantivy_indexer.py FILE THREADS OUTPUT."""

import sys
from pathlib import Path

import pyarrow.parquet as pq
from tantivy import Document, Index, SchemaBuilder

# Enough for one segment a thread, so nothing is merged. The default, 128 MB, takes 13% longer;
# more memory, or more threads than cores, gains nothing.
HEAP_BYTES_PER_THREAD = 500_000_000


def main(source: str, threads: str, output: str) -> None:
    schema = SchemaBuilder()
    schema.add_text_field("id", stored=True, tokenizer_name="raw", index_option="basic")
    schema.add_text_field("text", stored=True, tokenizer_name="en_stem", index_option="position")
    Path(output).mkdir()
    index = Index(schema.build(), output)
    writer = index.writer(HEAP_BYTES_PER_THREAD * int(threads), int(threads))
    with pq.ParquetFile(source) as file:
        for group in range(file.num_row_groups):
            for row in file.read_row_group(group).to_pylist():
                document = Document()
                document.add_text("id", row["id"])
                document.add_text("text", row["text"])
                writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()


if __name__ == "__main__":
    main(*sys.argv[1:])
