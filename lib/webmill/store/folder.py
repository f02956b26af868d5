"""The place where a store's files are."""

import os
from pathlib import Path
from tempfile import NamedTemporaryFile

import pyarrow as pa
from pyarrow import fs


class Folder:
    """Reads and writes files by their names below one root."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.location = str(Path(location).expanduser().resolve())
        self.filesystem = fs.LocalFileSystem(use_mmap=True)

    def path(self, name: str) -> str:
        return f"{self.location}/{name}"

    def open(self, name: str) -> pa.NativeFile:
        return self.filesystem.open_input_file(self.path(name))

    def create(self, name: str) -> pa.NativeFile:
        path = self.path(name)
        self.filesystem.create_dir(path.rpartition("/")[0])
        return self.filesystem.open_output_stream(path, compression=None)

    def create_exclusively(self, name: str, content: bytes) -> bool:
        """Write a whole file unless one of that name exists. Return whether it was written."""
        path = Path(self.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=path.parent) as draft:
            draft.write(content)
            draft.flush()
            try:
                os.link(draft.name, path)
            except FileExistsError:
                return False
        return True

    def names(self, folder: str) -> list[str]:
        """What lies directly in a folder, in order. A missing folder is empty."""
        selector = fs.FileSelector(self.path(folder), allow_not_found=True)
        return sorted(info.base_name for info in self.filesystem.get_file_info(selector))

    def delete(self, name: str) -> None:
        self.filesystem.delete_file(self.path(name))
