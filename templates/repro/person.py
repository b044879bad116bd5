"""What a person or another program does to a file."""

from __future__ import annotations

import os
import time
from pathlib import Path

from scene import ACTIONS, is_file, write


def save_days_ago(path: Path, content: str | dict[str, str]) -> None:
    write(path, content)
    os.utime(path, (time.time(), time.time() - 8 * 24 * 60 * 60))


def rewrite_keeping_time(path: Path, text: str) -> None:
    if is_file(path):
        # A file's times move only with the kernel's tick.
        time.sleep(0.02)
        status = path.stat()
        path.write_bytes(text.encode())
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


ACTIONS.update(save=save_days_ago, rewrite=rewrite_keeping_time, wait=lambda _: time.sleep(0.2))
