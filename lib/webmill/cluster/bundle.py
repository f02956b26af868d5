"""All that a cluster needs for one run, and its place in the staging folder."""

import json
import tarfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import Distribution
from io import BytesIO
from pathlib import Path
from secrets import token_hex
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from webmill.cluster.libraries import Libraries, add_file
from webmill.engine import registry
from webmill.engine.runners.shipping import package_files
from webmill.section import MB
from webmill.store.folder import Folder

LAUNCHER = "webmill.cluster.launch"
PYTHON = "./environment/bin/python"
SETTINGS, MAIN, CODE = "settings.toml", "main.py", "code.tar.gz"


@dataclass(frozen=True)
class Bundle:
    name: str
    staging: Folder
    launch: Mapping[str, Any]
    """The arguments of `launch`, but for the folder."""
    settings: Mapping[str, Any]
    libraries: Libraries | None
    """None where the machines have their own. The Spark runner then sends them the code."""
    job_files: Mapping[str, Path]
    """Users' own jobs, by their names in the code's archive."""

    @cached_property
    def folder(self) -> Folder:
        return Folder(self.staging.path(f"runs/{self.name}"))

    @property
    def entry_point(self) -> str:
        return self.folder.path(MAIN)

    @property
    def archives(self) -> str:
        """As Spark takes them: each is unpacked under the name after its #."""
        if not self.libraries:
            return ""
        libraries, code = self.staging.path(self._libraries_name), self.folder.path(CODE)
        if not self.staging.is_remote:
            libraries, code = Path(libraries).as_uri(), Path(code).as_uri()
        return f"{libraries}#environment,{code}#code"

    @property
    def texts(self) -> dict[str, str]:
        launch = {"staging": self.folder.location, **self.launch}
        arguments = "".join(f"    {key}={value!r},\n" for key, value in launch.items() if value)
        main = f"from {LAUNCHER} import launch\n\nraise SystemExit(launch(\n{arguments}))\n"
        settings = "".join(f"{key} = {_toml(value)}\n" for key, value in self.settings.items())
        return {MAIN: main, SETTINGS: settings}

    def describe(self) -> str:
        lines = [f"# {self.folder.path(name)}\n{text}" for name, text in self.texts.items()]
        if self.libraries:
            held = ", ".join([*_packages(), *self.job_files, SETTINGS])
            lines.append(f"# {self.folder.path(CODE)}\n{held}\n")
            lines.append(
                f"# {self.staging.path(self._libraries_name)}, unless it is there\n"
                f"For Python {self.libraries.python} on {self.libraries.machine} Linux, with what "
                f"they need: {', '.join(self.libraries.requirements)}\n"
            )
        return "\n".join(lines)

    def upload(self, say: Callable[[str], None]) -> None:
        for name, text in self.texts.items():
            self.folder.replace(name, text.encode())
        if not self.libraries:
            return
        self.folder.replace(CODE, self._code())
        if Path(self._libraries_name).name not in self.staging.names("libraries"):
            say("Packing the libraries. Later runs will use them again.")
            self._upload_libraries(self.libraries)

    @cached_property
    def _libraries_name(self) -> str:
        return f"libraries/{self.libraries.file_name}" if self.libraries else ""

    def _upload_libraries(self, libraries: Libraries) -> None:
        # An interrupted upload leaves a short file, which must not pass for the whole.
        draft = f"libraries/{token_hex(4)}.draft"
        with TemporaryDirectory() as scratch:
            libraries.pack(packed := Path(scratch, "libraries.tar.gz"))
            try:
                with packed.open("rb") as source, self.staging.create(draft) as target:
                    copyfileobj(source, target, 16 * MB)
                self.staging.move(draft, self._libraries_name)
            finally:
                self.staging.delete(draft)

    def _code(self) -> bytes:
        files = package_files(_packages()) | {SETTINGS: self.texts[SETTINGS].encode()}
        files |= {name: path.read_bytes() for name, path in self.job_files.items()}
        for provider in _job_providers():
            info = f"{provider.name.replace('-', '_')}-{provider.version}.dist-info"
            for name in ("METADATA", "entry_points.txt"):
                files[f"{info}/{name}"] = (provider.read_text(name) or "").encode()
        with tarfile.open(fileobj=(packed := BytesIO()), mode="w:gz", compresslevel=6) as archive:
            for name, content in files.items():
                add_file(archive, name, content)
        return packed.getvalue()


def requirements_of_jobs() -> list[str]:
    """What the code's archive needs beside it. Spark brings pyspark."""
    lines = [line for provider in _job_providers() for line in provider.requires or ()]
    shipped = {canonicalize_name(provider.name) for provider in _job_providers()} | {"pyspark"}
    plain = (line for line in lines if "extra ==" not in line)
    needed = {line for line in plain if canonicalize_name(Requirement(line).name) not in shipped}
    return sorted({*needed, "boto3"})


def _job_providers() -> list[Distribution]:
    """webmill, and any other distribution that registers jobs."""
    entries = registry.registered().values()
    return list({entry.dist.name: entry.dist for entry in entries if entry.dist}.values())


def _packages() -> list[str]:
    modules = (entry.module for entry in registry.registered().values())
    return sorted({"webmill", *(module.partition(".")[0] for module in modules)})


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        pairs = (f"{_toml(key)} = {_toml(one)}" for key, one in value.items() if one is not None)
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
