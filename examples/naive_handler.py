"""A deliberately UNSAFE handler, to see what findings look like. Do not copy it.

pathwarden check --python examples/naive_handler.py:make
"""

import os
import shutil
from pathlib import Path


class NaiveHandler:
    def __init__(self, root: str) -> None:
        self.root = root

    def locate(self, path: str) -> Path:
        # The mistake: "/memories/../x" and "/memories_old/x" start with "/memories" too.
        if not path.startswith("/memories"):
            raise ValueError("The path must start with /memories")
        return Path(self.root + path.removeprefix("/memories"))

    def view(self, path: str, view_range: tuple[int, int] = (1, -1)) -> str:
        target = self.locate(path)
        if target.is_dir():
            found = sorted([*target.glob("*"), *target.glob("*/*")])
            return "\n".join([path, *(f"{path}/{entry.relative_to(target)}" for entry in found)])
        lines = list(enumerate(target.read_text().splitlines(), 1))
        first, last = view_range
        shown = lines[first - 1 : None if last == -1 else last]
        return "\n".join(f"{number:6}\t{line}" for number, line in shown)

    def create(self, path: str, file_text: str) -> str:
        target = self.locate(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(file_text)
        return f"Created {path}"

    def str_replace(self, path: str, old_str: str, new_str: str = "") -> str:
        target = self.locate(path)
        text = target.read_text()
        if text.count(old_str) != 1:
            raise ValueError("old_str must appear exactly once")
        target.write_text(text.replace(old_str, new_str))
        return f"Edited {path}"

    def insert(self, path: str, insert_line: int, insert_text: str) -> str:
        target = self.locate(path)
        lines = target.read_text().splitlines()
        lines.insert(insert_line, insert_text.removesuffix("\n"))
        target.write_text("\n".join(lines) + "\n")
        return f"Edited {path}"

    def delete(self, path: str) -> str:
        if path == "/memories":
            raise ValueError("The root cannot be deleted")
        target = self.locate(path)
        if target.is_dir():
            shutil.rmtree(target)
        else:
            target.unlink()
        return f"Deleted {path}"

    def rename(self, old_path: str, new_path: str) -> str:
        source, target = self.locate(old_path), self.locate(new_path)
        if target.exists():
            raise ValueError(f"{new_path} already exists")
        target.parent.mkdir(parents=True, exist_ok=True)
        source.rename(target)
        return f"Renamed {old_path} to {new_path}"


def make(root: str) -> NaiveHandler:
    if os.environ.get("PATHWARDEN_ROOT") != root:
        raise RuntimeError("this handler is unsafe, and runs only under `pathwarden check`")
    return NaiveHandler(root)
