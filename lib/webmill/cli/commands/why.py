"""webmill why"""

from typing import Annotated

from typer import Argument

import webmill
from webmill.cli import options
from webmill.cli.show.page import print_story
from webmill.cli.text import print_json


def why(
    url: Annotated[str, Argument(metavar="URL", help="A URL, or a page's id.")],
    store: options.Store = "store",
    as_json: options.AsJson = False,
) -> None:
    """Tell what became of a URL, and why."""
    show = print_json if as_json else print_story
    show(webmill.why(url, store))
