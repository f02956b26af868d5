"""A folder behaves alike on a disk and on S3, and a lease on S3 does a lock's work."""

import pytest
from botocore.awsrequest import AWSResponse

from tests.aws import aws, bucket, keys  # noqa: F401
from webmill.errors import UsageError, WebmillError
from webmill.store import s3, s3_lease
from webmill.store.folder import Folder
from webmill.store.garbage import collect_garbage
from webmill.store.parts import Part
from webmill.store.s3_object import S3Object
from webmill.store.snapshot import Snapshot, newest_snapshot
from webmill.store.writer import holding, writing
from webmill.table import STORE_MARKER

AWKWARD = "a store+%41 é"


@pytest.fixture(autouse=True)
def quick_renewals(monkeypatch):
    monkeypatch.setattr(s3_lease, "RENEWAL_SECONDS", 0.2)


@pytest.fixture(params=["disk", "s3"])
def folder(request, tmp_path):
    root = tmp_path if request.param == "disk" else request.getfixturevalue("bucket")
    return Folder(f"{root}/{AWKWARD}/")


@pytest.fixture
def remote(request):
    return Folder(f"{request.getfixturevalue('bucket')}/store")


def put(folder, name, content=b"x"):
    with folder.create(name) as file:
        file.write(content)


def test_files_are_listed_moved_and_deleted(folder):
    assert (folder.names(""), folder.sizes("")) == ([], {})
    for name, content in {"a/b/c.gz": b"123", "a/d": b"", "ab": b"12"}.items():
        put(folder, name, content)
    assert folder.names("a") == ["b", "d"]
    assert folder.sizes("a") == {"a/b/c.gz": 3, "a/d": 0}
    folder.move("a/b/c.gz", "e/f")
    assert folder.open("e/f").read() == b"123"
    folder.delete_tree("a")
    folder.delete_tree("absent")
    assert folder.sizes("") == {"ab": 2, "e/f": 3}
    folder.delete("ab", "absent")
    assert folder.names("") == ["e"]
    with pytest.raises(FileNotFoundError):
        folder.open("ab")


def test_only_the_first_exclusive_write_counts(folder):
    assert [folder.create_exclusively("a/b", b"same") for _ in range(2)] == [True, False]
    assert not folder.create_exclusively("a/b", b"other", durable=True)
    assert folder.sizes("") == {"a/b": 4}


def test_a_second_writer_is_refused_until_the_first_ends(folder):
    with writing(folder) as first:
        with pytest.raises(WebmillError, match="another run is writing"), writing(folder):
            pass
        first.commit(Snapshot())
    with writing(folder) as second:
        assert second.commit(Snapshot()).number == 2


def test_a_failed_first_run_leaves_nothing(folder):
    with writing(folder) as writer:
        put(folder, f"data/pages/{writer.run}-00000-0123abcd.parquet")
    assert folder.names("") == []


def test_other_peoples_files_are_left_alone(folder):
    put(folder, "notes.txt")
    with pytest.raises(WebmillError, match="not a webmill store"), writing(folder):
        pass
    assert folder.sizes("") == {"notes.txt": 1}


def test_a_manifest_is_never_overwritten(folder):
    with writing(folder) as writer:
        put(folder, "snapshots/000001.json", Snapshot(1, "theirs").to_json().encode())
        with pytest.raises(WebmillError, match="committed nothing"):
            writer.commit(Snapshot())
    assert newest_snapshot(folder).run == "theirs"


def test_a_killed_runs_lease_runs_out_and_its_parts_are_cleared(remote, monkeypatch):
    monkeypatch.setattr(s3_lease, "EXPIRY_SECONDS", 0.5)
    S3Object(remote.path(STORE_MARKER)).write(b"held", "killed", replacing=None)
    put(remote, "runs/20270101T000000abcd/started")
    put(remote, "data/pages/20270101T000000abcd-00000-0123abcd.parquet")
    put(remote, "data/pages/mine.parquet")
    with writing(remote) as writer:
        writer.commit(Snapshot())
    kept = [STORE_MARKER, "data/pages/mine.parquet", "snapshots/000001.json"]
    assert keys(remote.location) == [f"store/{name}" for name in kept]


def test_a_run_that_lost_its_lease_commits_and_deletes_nothing(remote, monkeypatch):
    monkeypatch.setattr(s3_lease, "RENEWAL_SECONDS", 1000)
    monkeypatch.setattr(s3_lease, "EXPIRY_SECONDS", -2)
    stalled = writing(remote)
    late = stalled.__enter__()
    with writing(remote) as successor:
        put(remote, part := f"data/pages/{successor.run}-00000-0123abcd.parquet")
        with pytest.raises(WebmillError, match="took over"):
            late.commit(Snapshot())
        stalled.__exit__(None, None, None)
        assert part in remote.sizes("data")
        assert successor.commit(Snapshot()).number == 1


def test_a_run_that_stalls_as_it_commits_keeps_its_parts(remote, monkeypatch):
    monkeypatch.setattr(s3_lease, "RENEWAL_SECONDS", 1000)
    monkeypatch.setattr(s3_lease, "EXPIRY_SECONDS", -2)
    create = remote.create_exclusively

    def stall_and_create(*arguments, **options):
        with holding(Folder(remote.location)) as successor:
            collect_garbage(successor, keep=1)
        return create(*arguments, **options)

    with writing(remote) as late:
        put(remote, name := f"data/pages/{late.run}-00000-0123abcd.parquet")
        monkeypatch.setattr(remote, "create_exclusively", stall_and_create)
        late.commit(Snapshot(tables={"pages": [Part(name, 0, 1, 1, "digest")]}))
    assert name in remote.sizes("data")
    with writing(Folder(remote.location)) as next_night:
        next_night.commit(Snapshot())
        assert list(collect_garbage(next_night, keep=1).files) == [name]
    assert remote.names("runs") == []


@pytest.fixture
def intercept(remote):
    events = s3.client().meta.events
    yield lambda event, handler: events.register_first(event, handler, event)
    for event in ("needs-retry.s3.PutObject", "before-call.s3.PutObject"):
        events.unregister(event, unique_id=event)


def test_a_write_whose_answer_was_lost_still_counts(remote, intercept):
    intercept("needs-retry.s3.PutObject", lambda attempts, **_: 0 if attempts == 1 else None)
    assert remote.create_exclusively("manifest", b"ours")


def test_a_conflict_is_tried_again(remote, intercept):
    conflict = AWSResponse("", 409, {}, None), {"Error": {"Code": "ConditionalRequestConflict"}}
    answers = iter([conflict, None])
    intercept("before-call.s3.PutObject", lambda **_: next(answers))
    assert remote.create_exclusively("manifest", b"ours")
    assert remote.open("manifest").read() == b"ours"


@pytest.mark.parametrize("location", ["gs://b/x", "hdfs://host/x", "s3://", "s3://abc/a/../b"])
def test_other_addresses_are_refused(location):
    with pytest.raises(UsageError):
        Folder(location)
