"""Makes archives. Names go in as they are."""

from __future__ import annotations

import io
import tarfile
import zipfile
from pathlib import Path

from scene import ACTIONS


def type_and_mode(member: dict[str, str]) -> tuple[bytes, int]:
    return {
        "file": (tarfile.REGTYPE, 0o100640),
        "directory": (tarfile.DIRTYPE, 0o40750),
        "link": (tarfile.SYMTYPE, 0o120777),
        "hard-link": (tarfile.LNKTYPE, 0o100640),
    }[member["kind"]]


def pack_tar(path: Path, members: list[dict[str, str]]) -> None:
    with tarfile.open(path, "w:gz" if path.suffix == ".gz" else "w") as archive:
        for member in members:
            info, content = tarfile.TarInfo(member["name"]), member.get("text", "").encode()
            info.type, info.mode = type_and_mode(member)
            info.size, info.linkname = len(content), member.get("target", "")
            archive.addfile(info, io.BytesIO(content))


def pack_zip(path: Path, members: list[dict[str, str]]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for member in members:
            info, name = zipfile.ZipInfo(), member["name"]
            info.filename = name.rstrip("/") + "/" if member["kind"] == "directory" else name
            info.external_attr = type_and_mode(member)[1] << 16
            archive.writestr(info, member.get("text", member.get("target", "")))


ACTIONS.update(tar=pack_tar, zip=pack_zip)
