import gzip
import random
import socket

import pytest

from tests.aws import aws, bucket  # noqa: F401
from tests.sources.support import members, read, response, saved, serving_files, write
from tests.sources.test_records import PARQUET, TEXTS
from webmill.errors import WebmillError
from webmill.sources.listing import find_file
from webmill.store import s3

NOISE = random.Random(0).randbytes(2000).hex()
ARCHIVES = {
    f"crawl-data/CC/segments/{n}.warc.gz": members(response(f"http://site.test/{n}", NOISE))
    for n in range(2)
}
CRAWL = ARCHIVES | {"crawl-data/CC/warc.paths.gz": gzip.compress("\n".join(ARCHIVES).encode())}
SERVED = {f"/mirror/{name}": content for name, content in CRAWL.items()}
IDS = ["http://site.test/0", "http://site.test/1"]


def upload(uri, files):
    for name, content in files.items():
        s3.client().put_object(Bucket=s3.split(uri)[0], Key=name, Body=content)


def test_a_paths_file_resolves_against_where_it_is(tmp_path, bucket):  # noqa: F811
    upload(bucket, CRAWL)
    with serving_files(SERVED) as (root, _):
        for place in (write(tmp_path, CRAWL), bucket, f"{root}/mirror"):
            assert read(f"{place}/crawl-data/CC/warc.paths.gz").ids == IDS


def test_a_downloaded_paths_file_needs_its_root(tmp_path):
    path = saved(tmp_path, "two.txt", "\r\n".join(ARCHIVES))
    with pytest.raises(WebmillError, match=r"is not there: set read\.paths_root"):
        read(path)
    with serving_files(SERVED) as (root, _):
        assert read(path, paths_root=f"{root}/mirror").ids == IDS


def test_a_list_from_afar_cannot_lead_elsewhere():
    with serving_files(SERVED) as (other, asked):
        entry = f"{other}{next(iter(SERVED))}".encode()
        with (
            serving_files({"/a.paths": entry}) as (root, _),
            pytest.raises(WebmillError, match="lies elsewhere"),
        ):
            read(f"{root}/a.paths")
        assert not asked


def test_a_redirect_cannot_lead_to_another_private_host(monkeypatch):
    real = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest: real("127.0.0.1", *rest))
    with serving_files(files := dict(SERVED)) as (root, asked):
        target = next(iter(SERVED))
        files["/near.warc.gz"] = target
        files["/far.warc.gz"] = root.replace("127.0.0.1", "inner.test") + target
        with pytest.raises(WebmillError, match="redirects to a private address"):
            read(f"{root}/far.warc.gz")
        assert asked == ["/far.warc.gz"]
        assert read(f"{root}/near.warc.gz").ids == IDS[:1]


def test_a_redirect_goes_to_the_address_that_was_checked(monkeypatch):
    """The name first has an address that passes for public, and then that of a private server."""
    real, answers = socket.getaddrinfo, iter(["127.0.0.2"])

    def resolve(host, *rest):
        return real(next(answers, "127.0.0.1") if host == "fickle.test" else host, *rest)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr("webmill.crawl.guard.is_public", lambda found: str(found) == "127.0.0.2")
    with serving_files(files := dict(SERVED)) as (root, asked):
        files["/far.warc.gz"] = root.replace("127.0.0.1", "fickle.test") + next(iter(SERVED))
        with pytest.raises(WebmillError, match="refused"):
            read(f"{root}/far.warc.gz")
        assert asked == ["/far.warc.gz"]


@pytest.mark.parametrize("ranges", [True, False])
def test_a_dropped_transfer_is_taken_up_again(ranges):
    files = {"/a.warc.gz": b"".join(ARCHIVES.values()), "/a.parquet": PARQUET}
    with serving_files(files, ranges=ranges, cut_at=700) as (root, _):
        result = read(f"{root}/a.warc.gz")
        assert (result.texts, result.skipped) == (dict.fromkeys(IDS, NOISE), [])
        assert read(f"{root}/a.parquet").texts == TEXTS
        assert find_file(f"{root}/a.parquet")[2:4] == (len(PARQUET), 7 * 10**9)
        with pytest.raises(WebmillError, match="HTTP 404"):
            read(f"{root}/b.warc.gz")


def test_folders_globs_and_files_on_s3(bucket):  # noqa: F811
    pages = {"in [1]/a b#.txt": b"a", "in [1]/d/b.md": b"b", "in [1]/.c": b"c", "in [1]x": b"x"}
    upload(bucket, pages | {"t/1.parquet": PARQUET, "t/2.csv.gz": gzip.compress(b"id,text\n9,z")})
    assert read(f"{bucket}/in [1]").texts == {"a b#.txt": "a", "d/b.md": "b"}
    assert read(f"{bucket}/t").texts == TEXTS | {"9": "z"}
    assert read(f"{bucket}/t/*.gz").ids == ["9"]
    assert read(f"{bucket}/**/*.md").ids == ["in [1]/d/b.md"]
    for missing in (f"{bucket}/u", f"{bucket}-not/t"):
        with pytest.raises(WebmillError, match="there is no file or folder"):
            read(missing)
