"""Keep the crawl away from private addresses that no seed named."""

import socket
from collections.abc import Iterable, Set
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from aiohttp import ThreadedResolver
from aiohttp.abc import AbstractResolver, ResolveResult

# IPv6 addresses whose last 32 bits are the IPv4 address that they reach.
WRAPPERS = [ip_network(prefix) for prefix in ("::/96", "::ffff:0:0/96", "64:ff9b::/96")]


class PrivateAddressError(OSError):
    pass


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if any(address in wrapper for wrapper in WRAPPERS):
            return is_public(IPv4Address(address.packed[-4:]))
        if address.sixtofour:
            return is_public(address.sixtofour)
        if address.is_site_local or address.is_reserved:
            return False
    return address.is_global and not address.is_multicast


class Guard(AbstractResolver):
    """Checks the very addresses that are then connected to, so a second answer cannot differ."""

    def __init__(
        self, named: Set[str], networks: Iterable[str], resolver: AbstractResolver | None = None
    ) -> None:
        self._named, self._networks = named, [ip_network(network) for network in networks]
        self._resolver = resolver or ThreadedResolver()
        self.proxies: set[str] = set()
        """May be connected to. A request for one of these names must go through `vet`."""

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        answers = await self._resolver.resolve(host, port, family)
        for answer in answers if host not in self.proxies else ():
            self._check(host, answer["host"])
        return answers

    async def vet(self, host: str, by_proxy: bool) -> None:
        """Check what `resolve` will not: an IP literal, or a name that a proxy looks up."""
        if host in self._named:
            return
        with suppress(ValueError):
            self._check(host, host)
            return
        if by_proxy or host in self.proxies:
            with suppress(socket.gaierror):  # behind a proxy, often only it knows public names
                for answer in await self._resolver.resolve(host, 0, socket.AF_UNSPEC):
                    self._check(host, answer["host"])

    async def close(self) -> None:
        await self._resolver.close()

    def _check(self, host: str, written: str) -> None:
        address = ip_address(written)
        is_allowed = host in self._named or written in self._named or is_public(address)
        if not is_allowed and not any(address in network for network in self._networks):
            raise PrivateAddressError
