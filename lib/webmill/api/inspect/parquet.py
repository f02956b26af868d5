"""Look into Parquet files that need not be a store's."""

import os

from webmill.settings import PathLike
from webmill.tabular.files import files_at
from webmill.tabular.layout import Layout, layout


def parquet_layout(path: PathLike, k: int = 5) -> Layout:
    """Describe a Parquet file, a folder of them or a glob. A file or a folder may be on S3."""
    return layout(files_at(os.fspath(path)), k)
