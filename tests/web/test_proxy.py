"""Behind nginx, set up as the manual says, with the search box on a site of another origin."""

import re
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.site import Site, page
from tests.support import ROOT
from tests.web.support import MARKUP, TOKEN, app_of, program, running

NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr crit; events {}
http {
    access_log off; client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
    uwsgi_temp_path tmp; scgi_temp_path tmp;
    server { listen 127.0.0.1:PORT; LOCATION }
}
"""
expect.set_options(timeout=30_000)


@contextmanager
def nginx(folder, port, upstream):
    [location] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/serve.md").read_text(), re.S)
    location = location.replace("http://127.0.0.1:8000/", upstream)
    (conf := folder / "nginx.conf").write_text(
        NGINX.replace("PORT", str(port)).replace("LOCATION", location)
    )
    with subprocess.Popen([program("nginx"), "-p", folder, "-c", conf]) as server:
        try:
            while not (folder / "nginx.pid").exists():
                assert server.poll() is None
                time.sleep(0.02)
            yield
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def proxied(rich_store, tmp_path_factory):
    """The server's public URL, a site that may use it, and one that may not."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        url = f"http://localhost:{(port := probe.getsockname()[1])}/search/"
    with_box = {"/": page(f'<script src="{url}embed.js" defer></script>')}
    with Site(with_box) as allowed, Site(with_box) as other:
        app = app_of(rich_store, url=url, allow_origins=[allowed.url()])
        folder = tmp_path_factory.mktemp("nginx")
        with running(app) as client, nginx(folder, port, str(client.base_url)):
            yield url, allowed.url(), other.url()


def test_the_box_shows_hits_as_text_and_leads_to_them(browser, proxied, collection):
    with browser.new_page() as tab:
        tab.goto(proxied[1])
        field = tab.get_by_role("combobox", name="Search this site")
        field.fill("heron onerror")
        expect(tab.get_by_role("option").first).to_contain_text(f"heron {MARKUP}")
        expect(tab.get_by_role("listbox")).to_have_css("position", "absolute")
        assert tab.locator("img").count() == 0
        tab.get_by_role("option").first.click()
        expect(tab).to_have_url(re.compile(rf"^{proxied[0]}page\?id=odd"))
        tab.goto(proxied[1])
        field.fill("quer")
        expect(tab.get_by_role("option").first).to_contain_text("uern")
        field.press("ArrowDown")
        field.press("Enter")
        expect(tab).to_have_url(collection.search("quern")[0].url)


def test_another_site_cannot_read_hits_but_its_box_leads_to_them(browser, proxied):
    url, _, other = proxied
    with browser.new_page() as tab:
        tab.goto(other)
        asking = "url => fetch(url).then(() => 'read', () => 'refused')"
        assert tab.evaluate(asking, f"{url}api/search?q=rye") == "refused"
        tab.get_by_role("searchbox").fill("quern")
        tab.keyboard.press("Enter")
        expect(tab).to_have_url(f"{url}search?q=quern")
        expect(tab.locator("mark").first).to_have_css("border-radius", "2px")


def test_the_token_holds_under_the_proxys_folder_alone(browser, proxied):
    url = proxied[0]
    with browser.new_page() as tab:
        tab.goto(f"{url}?token={TOKEN}")
        expect(tab).to_have_url(url)
        tab.get_by_role("link", name="Pipeline").click()
        expect(tab.locator("h1")).to_have_text("Last run")
        assert [cookie["path"] for cookie in tab.context.cookies()] == ["/search"]
