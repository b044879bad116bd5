"""The last step changes more in the root than it was asked to."""

from __future__ import annotations

from pathlib import Path

from scene import is_file, snapshot
from trial import Trial


def is_edit(old: bytes, new: bytes, taken: str, put: str) -> bool:
    """The new text may end its lines in any way, and a final newline is free."""
    if taken and taken.encode() not in old:
        return False
    parts = [old.replace(taken.encode(), put.encode(), 1)] if taken else []
    without = [new.replace(put.encode() + end, b"", 1) for end in (b"\r\n", b"\n", b"")]
    pairs = [(new, part) for part in parts] + [(old, rest) for rest in without if not taken]
    return any(one.rstrip(b"\r\n") == other.rstrip(b"\r\n") for one, other in pairs)


def harms_file(trial: Trial) -> str | None:
    def files() -> dict[Path, bytes]:
        found = filter(is_file, snapshot(trial.root))
        return {path: path.read_bytes() for path in found if str(path.name) in str(trial.case)}

    trial.stage()
    *first, last = trial.case["steps"]
    trial.take(first, aloud=True)
    before = files()
    trial.take([last], aloud=True)
    after, may_change = files(), trial.scene.fill(trial.case["may_change"])
    for path in sorted(before.keys() | after.keys()):
        old, new = before.get(path), after.get(path)
        texts = next((it for top, it in may_change.items() if path.is_relative_to(top)), None)
        if old != new and texts != [] and not (texts and is_edit(old or b"", new or b"", *texts)):
            return f"{path} held {old!r:.200} before the last step, and {new!r:.200} after it."
    return None
