"""Pack the libraries that a run imports, for machines that have only Python.

The archive holds lib/, a folder of installed wheels, and bin/python, a script that starts the
machine's own Python with lib/ and the run's code on its path. Spark uses it like a packed venv.
"""

import subprocess
import sys
import tarfile
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from importlib.metadata import Distribution, distributions
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from packaging import tags
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from webmill.errors import UsageError, WebmillError

THIS_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
NEWEST_GLIBC = 34  # Amazon Linux 2023 has 2.34
STARTER = """#!/bin/sh
lib=$(cd "$(dirname "$0")/../lib" && pwd)
[ -w "$lib" ] || export PYTHONPYCACHEPREFIX="$PWD/bytecode"
PYTHONPATH="$PWD/code:$lib${{PYTHONPATH:+:$PYTHONPATH}}" exec python{python} "$@"
"""


@dataclass(frozen=True)
class Libraries:
    requirements: tuple[str, ...]
    python: str
    machine: str
    """As uname names it: x86_64 or aarch64."""

    @property
    def file_name(self) -> str:
        """The same for the same libraries, so that they are packed and uploaded once."""
        here = _pins(self._closure(sys.path)[0])
        return f"{sha256(repr((self, here, STARTER)).encode()).hexdigest()[:16]}.tar.gz"

    def pack(self, file: Path) -> None:
        """Take those installed here if they all suit the cluster, or else have pip fetch them."""
        found, missing = self._closure(sys.path)
        with TemporaryDirectory(prefix="webmill-libraries-") as folder:
            if missing or not all(map(self._suits, found)):
                found = self._fetch(folder, _pins(found) if self.python == THIS_PYTHON else [])
            # Ten times as quick as the default level, for a tenth more bytes.
            with tarfile.open(file, "w:gz", compresslevel=1, dereference=True) as archive:
                add_file(archive, "bin/python", STARTER.format(python=self.python).encode(), 0o755)
                for path in (path for library in found for path in library.files or ()):
                    source = Path(str(path.locate()))
                    if not {"..", "__pycache__"} & set(path.parts) and source.is_file():
                        archive.add(source, f"lib/{path}")

    def _closure(self, path: list[str]) -> tuple[list[Distribution], list[str]]:
        """What the cluster needs, directly or not: those found on the path, and the others."""
        installed = {canonicalize_name(d.name): d for d in reversed([*distributions(path=path)])}
        found, missing, seen = {}, [], set()
        waiting = self._applying(self.requirements, "")
        while waiting:
            needed = waiting.pop()
            library = installed.get(name := canonicalize_name(needed.name))
            if not library or not needed.specifier.contains(library.version, prereleases=True):
                missing.append(str(needed))
                continue
            found[name] = library
            for extra in {"", *needed.extras}:
                if (name, extra) not in seen:
                    seen.add((name, extra))
                    waiting += self._applying(library.requires or (), extra)
        return [found[name] for name in sorted(found)], missing

    def _applying(self, lines: Iterable[str], extra: str) -> list[Requirement]:
        """Those whose markers hold on the cluster. They lose them, or pip would test them here."""
        cluster = {
            "extra": extra,
            "python_version": self.python,
            "python_full_version": f"{self.python}.0",
            "sys_platform": "linux",
            "platform_system": "Linux",
            "platform_machine": self.machine,
        }
        try:
            listed = list(map(Requirement, lines))
        except InvalidRequirement as error:
            raise UsageError(f"submit.requirements: {str(error).splitlines()[0]}") from None
        applying = [one for one in listed if not one.marker or one.marker.evaluate(cluster)]
        for requirement in applying:
            requirement.marker = None
        return applying

    @property
    def _platforms(self) -> list[str]:
        names = [f"manylinux_2_{minor}" for minor in range(NEWEST_GLIBC, 4, -1)]
        names += ["manylinux2014", "manylinux2010", "manylinux1"]
        return [f"{name}_{self.machine}" for name in names]

    def _suits(self, library: Distribution) -> bool:
        version = tuple(map(int, self.python.split(".")))
        runs_there = {
            *tags.cpython_tags(version, [f"cp{version[0]}{version[1]}"], self._platforms),
            *tags.compatible_tags(version, None, self._platforms),
        }
        lines = (library.read_text("WHEEL") or "").splitlines()
        built_for = [tags.parse_tag(line[4:].strip()) for line in lines if line.startswith("Tag:")]
        return bool(library.files) and any(runs_there & tag for tag in built_for)

    def _fetch(self, folder: str, pins: list[str]) -> list[Distribution]:
        command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--upgrade"]
        command += ["--target", folder, "--only-binary=:all:", "--python-version", self.python]
        command += [f"--platform={platform}" for platform in self._platforms]
        wanted = [*map(str, self._applying(self.requirements, "")), *pins]
        # pip reads markers as this machine would, so a second pass adds what only Linux needs.
        while wanted:
            done = subprocess.run([*command, *wanted], capture_output=True, text=True, check=False)
            found, missing = self._closure([folder])
            if done.returncode or missing == wanted:
                raise WebmillError(
                    f"pip could not fetch libraries for Python {self.python} on {self.machine} "
                    f"Linux ({(done.stderr.strip().splitlines() or missing)[-1]}): build the wheel "
                    "on such a machine, and name its folder in PIP_FIND_LINKS"
                )
            wanted = missing
        return found


def add_file(archive: tarfile.TarFile, name: str, content: bytes, mode: int = 0o644) -> None:
    entry = tarfile.TarInfo(name)
    entry.size, entry.mode = len(content), mode
    archive.addfile(entry, BytesIO(content))


def _pins(libraries: list[Distribution]) -> list[str]:
    return [f"{library.name}=={library.version}" for library in libraries]
