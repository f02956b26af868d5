"""Give executors the driver's code. This runs there before webmill does, so it imports none of it.

An executor whose own copy is the same uses that, with the kernels that it has compiled. Any other
unpacks the driver's into a folder named by its digest, where compiled kernels outlast the run.
"""

import os
import re
import shutil
import socket
import sys
import tempfile
from collections.abc import Callable, Iterable
from hashlib import sha256
from importlib.metadata import PackageNotFoundError, distribution
from importlib.util import find_spec
from pathlib import Path
from typing import Any

Files = dict[str, bytes]


def package_files(packages: Iterable[str]) -> Files:
    files = {}
    for spec in filter(None, map(find_spec, packages)):
        for root in map(Path, spec.submodule_search_locations or [str(spec.origin)]):
            for path in [root, *root.rglob("*")]:
                if path.is_file() and "__pycache__" not in path.parts:
                    # An editable package may lie in a folder of another name.
                    name = Path(spec.name, path.relative_to(root)) if root.is_dir() else root.name
                    files[str(name)] = path.read_bytes()
    return files


def digest_of(files: Files) -> str:
    listing = sorted((name, sha256(content).digest()) for name, content in files.items())
    return sha256(repr(listing).encode()).hexdigest()[:32]


def pack(packages: list[str]) -> tuple[dict[str, Any], Files]:
    """What `install` needs: a small label for every task, and the files for those that ask."""
    ours, files = distribution("webmill"), package_files(packages)
    needs = [re.split(r"[^\w.-]", line)[0] for line in ours.requires or () if ";" not in line]
    label = {"packages": packages, "digest": digest_of(files), "needs": needs}
    metadata = f"Metadata-Version: 2.1\nName: webmill\nVersion: {ours.version}\n"
    return label, files | {f"webmill-{ours.version}.dist-info/METADATA": metadata.encode()}


def install(label: dict[str, Any], fetch: Callable[[], Files]) -> str | None:
    """Make the driver's packages the ones that this process imports, or say why it cannot."""
    if missing := [name for name in label["needs"] if not _is_installed(name)]:
        return (
            f"{sys.executable} on {socket.gethostname()} lacks {', '.join(missing)}: install "
            "webmill on every machine, name another Python in spark.python, or use webmill submit"
        )
    if digest_of(package_files(label["packages"])) != label["digest"]:
        sys.path.insert(0, str(_unpacked(label["digest"], fetch)))
    return None


def _is_installed(name: str) -> bool:
    try:
        distribution(name)
    except PackageNotFoundError:
        return False
    return True


def _unpacked(digest: str, fetch: Callable[[], Files]) -> Path:
    home = Path(tempfile.gettempdir(), f"webmill-code-{os.getuid()}")
    home.mkdir(mode=0o700, exist_ok=True)
    if home.lstat().st_uid != os.getuid():  # another user could have put code there
        home = Path(tempfile.mkdtemp())
    if not _is_whole(home / digest, fetch()):
        draft = Path(tempfile.mkdtemp(dir=home))
        for name, content in fetch().items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        try:
            draft.rename(home / digest)
        except OSError:  # another task was quicker, or a cleaner of old files has been at it
            if not _is_whole(home / digest, fetch()):
                return draft
            shutil.rmtree(draft)
    return home / digest


def _is_whole(folder: Path, files: Files) -> bool:
    return all((folder / name).exists() for name in files)
