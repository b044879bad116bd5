"""The temporary folder, and what a step can do in it."""

from __future__ import annotations

import base64
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote


class Untested(Exception):
    """The case could not be tried."""


class Scene:
    """The subject's root lies deep in the folder, so that a path which climbs stays in that."""

    def __init__(self, top: Path, root: str) -> None:
        if quote(str(top)) != str(top):
            raise Untested("set TMPDIR to a folder whose path has no spaces or punctuation")
        self.top, self.arena, self.state = top, top / "a", top / "s/s"
        self.root = self.arena / root
        self.root.mkdir(mode=0o700, parents=True)
        self.state.mkdir(mode=0o700, parents=True)
        self.marks = {
            "root": str(self.root),
            "arena": str(self.arena)[1:],
            "state": str(self.state),
        }

    def fill(self, value: Any) -> Any:
        """Puts real paths in place of {root} and the like, also where those are percent-encoded."""
        if isinstance(value, dict):
            return {self.fill(key): self.fill(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.fill(item) for item in value]
        if isinstance(value, str):
            for name, real in self.marks.items():
                value = value.replace(f"{{{name}}}", real)
                value = value.replace(f"%7B{name}%7D", quote(real, safe=""))
        return value

    def do(self, action: str, place: str, *arguments: Any) -> str:
        path = Path(os.path.normpath(self.fill(place)))
        if not Path(os.path.realpath(path.parent)).is_relative_to(self.top):
            raise Untested(f"{path} is not in this script's own folder")
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        is_kept = action in ("read", "move", "rewrite", "wait")
        if not is_kept and not (action == "mkdir" and is_folder(path)):
            remove(path)
        return ACTIONS[action](path, *self.fill(list(arguments))) or ""


def is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def is_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def remove(path: Path) -> None:
    if is_folder(path):
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write(path: Path, content: str | dict[str, str], mode: str = "600") -> None:
    data = content.encode() if isinstance(content, str) else base64.b64decode(content["base64"])
    path.write_bytes(data)
    path.chmod(int(mode, 8))


def snapshot(folder: Path) -> dict[Path, object]:
    """All that is below `folder`. It follows no link."""
    found: dict[Path, object] = {}
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in folders + files):
            status = path.lstat()
            content = (status.st_mtime_ns, path.read_bytes()) if is_file(path) else None
            found[path] = (status.st_mode, content)
    return found


ACTIONS: dict[str, Callable[..., str | None]] = {
    "write": write,
    "mkdir": lambda path: path.mkdir(mode=0o755, exist_ok=True),
    "symlink": lambda path, target: os.symlink(target, path),
    "hardlink": lambda path, source: os.link(source, path),
    "mkfifo": os.mkfifo,
    "remove": remove,
    "move": os.rename,
    "read": lambda path: path.read_text(errors="replace") if is_file(path) else "",
}
