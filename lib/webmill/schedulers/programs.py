"""Call the system's programs, such as crontab."""

import os
import subprocess

from webmill.errors import WebmillError


def call(*command: str, given: str | None = None, empty_if: str | None = None) -> str:
    """Return the program's output, or nothing if it fails with the words `empty_if`."""
    try:
        done = subprocess.run(
            command,
            input=os.fsencode(given or ""),
            capture_output=True,
            env=os.environ | {"LC_ALL": "C"},
            check=False,
        )
    except FileNotFoundError:
        raise WebmillError(
            f"this machine has no {command[0]}: install it, or choose another scheduler with --with"
        ) from None
    complaint = " ".join(done.stderr.decode(errors="replace").split())
    if done.returncode and not (empty_if and empty_if in complaint):
        raise WebmillError(f"{' '.join(command)} failed: {complaint}")
    return os.fsdecode(done.stdout)
