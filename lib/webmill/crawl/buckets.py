"""Give all the hosts of one registered domain to one task, which then owns their politeness."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, encode, hash_strings
from webmill.kernel import Array
from webmill.table import STRING


def host_of(url: str) -> str:
    """The host of a normalised URL, with any port. It is the same over HTTP and HTTPS."""
    return url.split("/", 3)[2]


def hosts_of(urls: Column) -> Column:
    return pc.list_element(pc.split_pattern(urls, "/", max_splits=3), 2)


def without_port(host: str) -> str:
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


@lru_cache(maxsize=1 << 16)
def domain_of(host: str) -> str:
    """The registered domain. An address or a bare name has none, and stands for itself."""
    name = without_port(host).rstrip(".")
    if "." not in name or name.rpartition(".")[2].isdigit():
        return host
    return _suffixes().privatesuffix(name) or host


def buckets_of(urls: Column, bucket_count: int) -> Array:
    if bucket_count == 1:
        return np.zeros(len(urls), np.int32)
    codes, hosts = encode(hosts_of(urls))
    domains = pa.array(map(domain_of, hosts.to_pylist()), STRING)
    buckets = hash_strings(domains) % np.uint64(bucket_count)
    return buckets.astype(np.int32)[codes]


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
