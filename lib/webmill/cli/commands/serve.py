"""webmill serve"""

import logging
import os
import sys
from contextlib import suppress
from secrets import token_urlsafe
from typing import Annotated

from typer import Option

from webmill.cli import options
from webmill.cli.text import one_line, print_json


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
    """Search and explore the store in a browser, or through a JSON API.

    The link that it prints holds a token, which opens the pipeline pages. It is new at each start,
    unless the environment variable WEBMILL_TOKEN gives one.
    """
    from webmill.web.app import create_app
    from webmill.web.options import Options
    from webmill.web.server import Server

    chosen = Options(
        title=title,
        url=url,
        allow_hosts=[host, *(allow_host or ())],
        allow_origins=allow_origin or (),
        public=public,
        query_log=query_log,
        preload=preload,
        token=os.environ.get("WEBMILL_TOKEN") or token_urlsafe(),
    )
    app = create_app(store, chosen, conf=conf, settings=options.parse_settings(assignments))

    def announce(address: str) -> None:
        collection, link = app.state.live.collection, f"{chosen.base_url or address}?token="
        needs = "Every page needs" if collection.is_private and not public else "The pipeline needs"
        serving = f"Serving snapshot {collection.snapshot} of {store} on {address}"
        print(one_line(f"{serving}. {needs} this link; Ctrl-C stops."), file=sys.stderr)
        if as_json:
            print_json({"address": address, "link": link + chosen.token, "token": chosen.token})
        else:
            print(link + chosen.token)
        sys.stdout.flush()

    logging.basicConfig(format="%(message)s")
    logging.getLogger("webmill.web").setLevel(logging.INFO)
    with suppress(KeyboardInterrupt):
        Server(app, host, port, announce).run()
