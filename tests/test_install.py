"""Installed from a wheel, away from the checkout, webmill is whole."""

import os
import shutil
import subprocess
import sys
from zipfile import ZipFile

from tests.support import ROOT


def test_the_wheel_holds_every_file_and_runs(tmp_path):
    project = tmp_path / "project"
    for folder in ("lib", "jobs"):
        shutil.copytree(
            ROOT / folder, project / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for file in ("setup.cfg", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, project)
    build = [
        sys.executable,
        "-m",
        "build",
        "--wheel",
        "--no-isolation",
        "--outdir",
        tmp_path,
        project,
    ]
    subprocess.run(build, check=True, capture_output=True)
    with ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")

    for installed, source in (("webmill", "lib/webmill"), ("webmill_jobs", "jobs")):
        assert files(tmp_path / "site" / installed) == files(ROOT / source)
    script = (
        "import webmill; webmill.run('pages', 's', only='pages');"
        "print(webmill.__file__, webmill.open('s').tables['pages'])"
    )
    shutil.copytree(
        ROOT / "sample_data" / "grains",
        tmp_path / "pages",
        ignore=shutil.ignore_patterns("*.txt", "_*", "*.css"),
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True
    )
    assert printed.split() == [str(tmp_path / "site/webmill/__init__.py"), "20"]


def files(folder):
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path for path in found if "__pycache__" not in path.parts}
