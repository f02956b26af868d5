import asyncio
import socket
import ssl
from ipaddress import ip_address

import pytest
import trustme
from aiohttp.abc import AbstractResolver

from tests.site import Reply, Site, page, redirect
from webmill import WebmillError
from webmill.crawl.access import secret_headers, tls_context
from webmill.crawl.client import Client
from webmill.crawl.guard import is_public
from webmill.crawl.messages import Request
from webmill.crawl.settings import CrawlSettings


class LoopbackResolver(AbstractResolver):
    """Every name is 127.0.0.1, so that even a broken guard reaches only the test's server."""

    async def resolve(self, host, port=0, family=socket.AF_INET):
        place = {"hostname": host, "host": "127.0.0.1", "port": port}
        return [place | {"family": socket.AF_INET, "proto": 0, "flags": socket.AI_NUMERICHOST}]

    async def close(self):
        pass


def get(url, named=(), kind="page", **settings):
    async def once():
        client = Client(CrawlSettings(**settings), set(named), LoopbackResolver())
        try:
            return await client.get(Request(url, kind))
        finally:
            await client.close()

    return asyncio.run(once())


@pytest.fixture
def site(monkeypatch):
    for name in ("http_proxy", "https_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    with Site({"*": page("text")}) as started:
        yield started


@pytest.mark.parametrize("host", ["127.0.0.1", "[::ffff:7f00:1]", "rebound.test"])
def test_a_private_address_that_no_seed_named_gets_no_request(site, host):
    assert get(f"http://{host}:{site.port}/", named=["seed.test"]).reason == "private address"
    assert not site.log


def test_a_seed_or_a_setting_opens_a_private_address(site):
    url = f"http://wiki.test:{site.port}/"
    assert get(url, named=["wiki.test"]).status == 200
    assert get(url, private_networks="127.0.0.0/24").status == 200
    assert get(url, private_networks="127.0.1.0/24").reason == "private address"


def test_which_addresses_are_public():
    private = "10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1 :: ::1"
    private += " fe80::1 fc00::1 fec0::1 ff0e::1 ::a00:1 ::ffff:a00:1 64:ff9b::a00:1 2002:a00:1::"
    assert not [address for address in private.split() if is_public(ip_address(address))]
    assert all(map(is_public, map(ip_address, ["11.0.0.1", "2600::1", "64:ff9b::b00:1"])))


def test_a_proxy_carries_requests_but_not_past_the_guard(site, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://user:word@proxy.test:{site.port}")
    monkeypatch.setenv("no_proxy", "direct.test")
    far, direct = f"http://far.test:{site.port}/a", f"http://direct.test:{site.port}/b"
    assert get(far, named=["far.test"]).status == get(direct, named=["direct.test"]).status == 200
    assert get(far).reason == get(f"http://proxy.test:{site.port}/").reason == "private address"
    assert site.paths == [far, "/b"]
    assert [bool(visit.headers["Proxy-Authorization"]) for visit in site.log] == [True, False]


def test_tls_is_verified_against_a_private_authority(site, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("wiki.test").configure_cert(context)
    authority.cert_pem.write_to_path(ca_file := str(tmp_path / "ca.pem"))
    with Site({"/": page("text")}, tls=context) as secure:
        url, named = f"https://wiki.test:{secure.port}/", ["wiki.test", "other.test"]
        assert get(url, named).reason == "certificate not trusted"
        assert get(url.replace("wiki", "other"), named, ca_file=ca_file).status is None
        assert get(url, named, ca_file=ca_file).status == 200
    with pytest.raises(WebmillError, match=r"crawl\.ca_file .* No such file"):
        tls_context(str(tmp_path / "missing.pem"))


def test_a_credential_never_goes_from_https_to_http(monkeypatch):
    monkeypatch.setenv("A", "a=1")
    settings = CrawlSettings(
        credentials=["https://Safe.test:443 cookie A", "http://old.test X-A A"]
    )
    assert secret_headers(settings) == {
        "https://safe.test": {"Cookie": "a=1"},
        "http://old.test": {"X-A": "a=1"},
        "https://old.test": {"X-A": "a=1"},
    }
    monkeypatch.setenv("A", "a\r\nInjected: 1")
    with pytest.raises(WebmillError, match="variable A"):
        secret_headers(settings)


def test_an_endless_robots_txt_is_cut_and_not_refused(site):
    def endless(_):
        yield b"HTTP/1.1 200 OK\r\n\r\n"
        while True:
            yield b"# filler\n" * 1000

    site.routes["/robots.txt"] = endless
    response = get(site.url("/robots.txt"), ["127.0.0.1"], kind="robots")
    assert 500 * 1024 < len(response.body) < 8 << 20


@pytest.mark.parametrize(
    ("status", "form"), [(302, ""), (303, ""), (307, "#q=rye"), (308, "#q=rye")]
)
def test_which_redirects_keep_a_post(site, status, form):
    site.routes["/find"] = redirect("/moved#top", status)
    assert get(site.url("/find#q=rye"), ["127.0.0.1"]).location == site.url(f"/moved{form}")
    assert get(site.url("/find"), ["127.0.0.1"]).location == site.url("/moved")


def test_long_headers_are_taken_up_to_a_limit(site):
    site.routes = {f"/{n}": Reply("x", headers={"X-Policy": "a" * n}) for n in (30_000, 90_000)}
    assert get(site.url("/30000"), ["127.0.0.1"]).body == b"x"
    assert get(site.url("/90000"), ["127.0.0.1"]).reason == "malformed response"
