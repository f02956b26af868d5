"""The archive holds what the cluster's machines need, not what this one does."""

import tarfile
import zipfile

import pytest

from webmill import WebmillError
from webmill.cluster.libraries import Libraries


def wheel(folder, name, tag, *requires):
    info = f"{name}-1.dist-info"
    needs = "".join(f"Requires-Dist: {line}\n" for line in requires)
    files = {
        f"{name}.py": tag,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n{needs}",
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{file},,\n" for file in [*files, f"{info}/RECORD"])
    with zipfile.ZipFile(folder / f"{name}-1-{tag}.whl", "w") as archive:
        for file, text in files.items():
            archive.writestr(file, text)
    return folder / f"{name}-1-{tag}.whl"


@pytest.fixture
def index(tmp_path, monkeypatch):
    pytest.importorskip("pip")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    return tmp_path


def test_another_platforms_wheels_are_fetched(index, monkeypatch):
    here = wheel(index, "native", "cp312-cp312-macosx_11_0_arm64")
    zipfile.ZipFile(here).extractall(index / "site")
    monkeypatch.syspath_prepend(index / "site")
    there = "cp312-cp312-manylinux_2_28_aarch64"
    only_there, nowhere = "helper; platform_machine == 'aarch64'", "absent; sys_platform == 'win32'"
    wheel(index, "native", there, only_there, nowhere)
    wheel(index, "helper", "py3-none-any")
    Libraries(("native",), "3.12", "aarch64").pack(index / "packed.tar.gz")
    with tarfile.open(index / "packed.tar.gz") as archive:
        assert archive.extractfile("lib/native.py").read().decode() == there
        assert "lib/helper.py" in archive.getnames()
        assert b"exec python3.12" in archive.extractfile("bin/python").read()


def test_a_library_that_needs_a_newer_system_is_named(index):
    wheel(index, "native", "cp311-cp311-manylinux_2_39_x86_64")
    with pytest.raises(
        WebmillError, match=r"Python 3\.11 on x86_64 Linux .*native.*PIP_FIND_LINKS"
    ):
        Libraries(("native",), "3.11", "x86_64").pack(index / "packed.tar.gz")
