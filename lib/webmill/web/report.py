"""The pipeline view as one file, which loads nothing and runs no script."""

import os
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from markupsafe import Markup

from webmill.api.collection import Collection
from webmill.errors import UsageError
from webmill.settings import PathLike
from webmill.store.folder import Folder
from webmill.web.pages.pipeline_parts import PARTS
from webmill.web.rendering import render

STYLES = ("colours.css", "base.css", "parts.css", "charts.css")


def report(file: PathLike, store: PathLike = "store") -> int:
    """Write the file, which may be on S3, and return the number of the snapshot that it shows."""
    folder, name = os.path.split(file)
    if not name.lower().endswith((".html", ".htm")):
        raise UsageError(f"a report is a web page: give it a name that ends in .html, not {file}")
    collection = Collection(store, {})
    Folder(folder).replace(name, _page(collection))
    return collection.snapshot


def _page(collection: Collection) -> bytes:
    values = {name: value for part in PARTS.values() for name, value in part(collection).items()}
    style = "".join((files("webmill.web") / "static" / name).read_text("utf-8") for name in STYLES)
    digest = b64encode(sha256(style.encode()).digest()).decode()
    return render("report.html", style=Markup(style), style_hash=digest, is_report=True, **values)
