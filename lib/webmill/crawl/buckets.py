"""Give all the hosts of one registered domain to one task, which then owns their politeness."""

from functools import cache
from urllib.parse import urlsplit

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from publicsuffixlist import PublicSuffixList

from webmill.arrays import Column, encode, hash_strings
from webmill.kernel import Array
from webmill.table import STRING


def host_name(url: str) -> str:
    return urlsplit(url).hostname or ""


def hosts_of(urls: Column) -> Column:
    """The host and port of each normalised URL."""
    return pc.list_element(pc.split_pattern(urls, "/", max_splits=3), 2)


def registered_domain(host: str) -> str:
    is_address = ":" in host or host.rpartition(".")[2].isdigit()
    return host if is_address else _suffixes().privatesuffix(host) or host


def buckets_of(urls: Column, bucket_count: int) -> Array:
    if bucket_count == 1:
        return np.zeros(len(urls), np.int32)
    codes, hosts = encode(hosts_of(urls))
    domains = [registered_domain(host_name(f"//{host}")) for host in hosts.to_pylist()]
    buckets = hash_strings(pa.array(domains, STRING)) % np.uint64(bucket_count)
    return buckets.astype(np.int32)[codes]


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()
