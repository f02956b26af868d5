"""Place the pages that have copies on their sites."""

import pyarrow as pa
import pyarrow.compute as pc

from webmill.copies.replicas import page_keys
from webmill.copies.tables import COPIES
from webmill.graph.sites import addresses_of, split_addresses

GROUPS = COPIES.only("id", "group_id")


def keys_of_copies(copies: pa.Table, published: pa.Table, depth: int) -> pa.Table:
    """`published` has the URLs of the pages whose ids are none."""
    urls = published["url"].take(pc.index_in(copies["id"], published["id"]))
    addresses = addresses_of(copies.append_column("url", urls))
    return page_keys(*split_addresses(addresses, depth), copies["group_id"])
