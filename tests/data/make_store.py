"""Write tests/data/store-vN for this store format: python -m tests.data.make_store

Keep the stores of earlier formats for as long as webmill is to read them.
"""

import shutil
from pathlib import Path

import webmill
from sample_data.serve import serving
from webmill.store.snapshot import FORMAT


def make_store(store):
    """A site is the only source, since a store records the full path of a folder."""
    shutil.rmtree(store, ignore_errors=True)
    with serving() as roots:
        webmill.run(roots["bakery"], store, settings={"crawl.delay": 0})
    (store / "current").unlink()  # not every checkout keeps links, and any run makes them again
    shutil.rmtree(store / "views")


if __name__ == "__main__":
    make_store(Path(__file__).with_name(f"store-v{FORMAT}"))
