"""webmill serve"""

import logging
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

import webmill
from webmill.cli import options
from webmill.cli.text import print_json, say

if TYPE_CHECKING:
    from webmill.web.server import Serving


def serve(
    store: options.Store = "store",
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="0 takes any free port.")
    ] = 8000,
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    url: Annotated[
        str | None,
        Option("--url", metavar="URL", help="Where visitors reach it, such as through a proxy."),
    ] = None,
    title: Annotated[str, Option(metavar="TEXT", help="The name on the pages.")] = "webmill",
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="Answer to this host name too.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        Option(metavar="URL", help="Let this site's pages use the API and show hits in the box."),
    ] = None,
    public: Annotated[
        bool, Option("--public", help="Let anyone search pages that were fetched with credentials.")
    ] = False,
    query_log: Annotated[
        str | None, Option(metavar="FILE", help="Append searches to this file, for log mining.")
    ] = None,
    preload: Annotated[
        bool | None,
        Option(help="Hold the whole index decoded.  [default: if it takes under 2 GB]"),
    ] = None,
    conf: options.Conf = None,
    assignments: options.Assignments = None,
    as_json: options.AsJson = False,
) -> None:
    """Search and explore in a browser, or through a JSON API.

    The link that it prints holds a token, which opens the pipeline pages. It is new at each start,
    unless the environment variable WEBMILL_TOKEN gives one.
    """

    def announce(serving: "Serving") -> None:
        needs = "Every page needs" if serving.is_private else "The pipeline needs"
        what = f"snapshot {serving.snapshot} of {store}"
        say(f"Serving {what} on {serving.address}. {needs} this link; Ctrl-C stops.")
        print_json(serving) if as_json else print(serving.link)
        sys.stdout.flush()

    logging.basicConfig(format="%(message)s")
    logging.getLogger("webmill.web").setLevel(logging.INFO)
    webmill.serve(
        store,
        port=port,
        host=host,
        conf=conf,
        settings=options.parse_settings(assignments),
        when_ready=announce,
        title=title,
        url=url,
        allow_hosts=allow_host or (),
        allow_origins=allow_origin or (),
        public=public,
        query_log=query_log,
        preload=preload,
    )
