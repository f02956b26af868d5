"""Keep the crawl away from private addresses that no seed named."""

import socket
from collections.abc import Set
from ipaddress import ip_address

from aiohttp import ThreadedResolver
from aiohttp.abc import ResolveResult


class PrivateAddressError(OSError):
    pass


class Guard(ThreadedResolver):
    def __init__(self, named_hosts: Set[str]) -> None:
        super().__init__()
        self._named = named_hosts

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        answers = await super().resolve(host, port, family)
        for answer in answers:
            self.check(host, answer["host"])
        return answers

    def check(self, host: str, address: str) -> None:
        """aiohttp does not resolve an IP literal, so the client brings each host here too."""
        if host in self._named:
            return
        try:
            parsed = ip_address(address)
        except ValueError:  # a name, which `resolve` will see
            return
        if not (getattr(parsed, "ipv4_mapped", None) or parsed).is_global:
            raise PrivateAddressError
