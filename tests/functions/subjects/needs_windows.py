"""Like a package that loads a library of Windows' own when it finds itself there."""

import os

if os.name == "nt":
    import msvcrt  # noqa: F401


def join(root, untrusted):
    return os.path.join(root, os.path.basename(untrusted) + "x")
