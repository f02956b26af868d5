"""Forms, results and paging are found with no selectors on real search applications."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.jobs.crawl.crawling import crawl_with
from tests.jobs.crawl.wanted_sites import example
from tests.site import Reply, Site, typed

pytestmark = pytest.mark.usefixtures("in_process")

OMEGA, NAMAZU = Path("/usr/lib/cgi-bin/omega/omega"), Path("/usr/lib/cgi-bin/namazu.cgi")


def omega(folder):
    if not OMEGA.exists():
        pytest.skip("needs Debian's package xapian-omega")
    index = ["omindex", "--db", folder / "default", "--url", "/docs/", folder / "docs"]
    subprocess.run(index, check=True, capture_output=True)
    places = f"database_dir {folder}\ntemplate_dir /usr/share/xapian-omega/templates\n"
    (folder / "omega.conf").write_text(places)
    return OMEGA, {"OMEGA_CONFIG_FILE": folder / "omega.conf"}


def namazu(folder):
    if not (NAMAZU.exists() and shutil.which("mknmz")):
        pytest.skip("needs Debian's packages namazu2 and namazu2-index-tools")
    subprocess.run(["mknmz", "-O", folder, folder / "docs"], check=True, capture_output=True)
    (folder / "rc").write_text(
        f"Index {folder}\nTemplate {folder}\nReplace {folder}/docs/ /docs/\n"
    )
    return NAMAZU, {"NAMAZURC": folder / "rc"}


def gateway(program, variables):
    def answer(visit):
        path, _, query = visit.path.partition("?")
        if path != "/cgi-bin/search":
            return Reply(status=404)
        request = {"REQUEST_METHOD": "GET", "SCRIPT_NAME": path, "QUERY_STRING": query}
        output = subprocess.run(
            [program], env=variables | request, capture_output=True, check=False
        )
        return typed(output.stdout.replace(b"\r\n", b"\n").partition(b"\n\n")[2], "text/html")

    return answer


@pytest.mark.parametrize(("application", "page_size"), [(omega, 10), (namazu, 20)])
def test_every_match_is_fetched_and_nothing_else(tmp_path, application, page_size):
    (tmp_path / "docs").mkdir()
    routes = {}
    for number in range(50):
        word = "barley" if number < 45 else "granite"
        html = f"<html><head><title>Note {number}</title></head><body>{word} {number}</body></html>"
        (tmp_path / f"docs/{number}.html").write_text(html)
        routes[f"/docs/{number}.html"] = html
    with Site(routes | {"*": gateway(*application(tmp_path))}) as site:
        hidden = {"examples": example(tmp_path, "barley"), "max_queries": 2}
        done = crawl_with(site.url("/cgi-bin/search"), tmp_path / "store", hidden=hidden)
    assert done.pages == set(map(site.url, ["/cgi-bin/search", *list(routes)[:45]]))
    probe = done.collection.table("probes").to_pylist()[1]
    assert (probe["results"], probe["requests"]) == (45, -(-45 // page_size))
