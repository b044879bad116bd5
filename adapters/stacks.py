"""Tells the harness which line is about to touch a file. It is loaded as `sitecustomize`.

The harness sees every system call of a subject. So the stack is sent as the name in a call that
does nothing, just before the call that it explains. Needs Python 3.9 and nothing else.
"""

from __future__ import annotations

import importlib
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from types import FrameType
from typing import Any

# src/harness/transport/stacks.rs reads these.
NEXT_CALL = b"/dev/null/pathwarden-next\n"
ALL_CALLS = b"/dev/null/pathwarden-all\n"
NEXT_CHILD = b"/dev/null/pathwarden-child\n"
MAX_BYTES = 4000
# The frames beyond one of these only started the subject's loop, and had no part in the call.
LOOPS = {"_run_once", "serve_forever"}
LOOP = b"0\t\t\n"

ON_PATHS = {"open", "os.listdir", "os.scandir", "os.mkdir", "os.remove", "os.rmdir", "os.rename"}
ON_PATHS |= {"os.link", "os.symlink", "os.utime", "os.chown", "os.setxattr", "os.removexattr"}
ALSO_ON_DESCRIPTORS = {"os.chmod", "os.truncate"}
STARTS = {"subprocess.Popen", "os.system", "os.posix_spawn", "os.exec"}

STANDARD_LIBRARY = os.path.dirname(threading.__file__) + os.sep
# In a thread of a pool: the stack that gave it its task.
task = threading.local()


def stack() -> bytes:
    """A line for each frame outside the standard library, innermost first."""
    lines = b""
    frame: FrameType | None = sys._getframe()
    while frame:
        file = frame.f_code.co_filename
        is_standard = file.startswith(STANDARD_LIBRARY) and "-packages" + os.sep not in file
        if is_standard and frame.f_code.co_name in LOOPS:
            lines += LOOP
        if not (is_standard or file.startswith("<") or file == __file__):
            lines += os.fsencode(f"{frame.f_lineno}\t{frame.f_code.co_name}\t{file}\n")
        frame = frame.f_back
    return lines + getattr(task, "stack", b"")


def announce(event: str, arguments: tuple[object, ...]) -> None:
    if event in STARTS:
        os.access(NEXT_CHILD + stack()[:MAX_BYTES], os.F_OK)
    elif event == "open" and str(arguments[0]).endswith(".pyc"):
        # A start imports thousands of modules, and no probe names one.
        return
    elif event in ALSO_ON_DESCRIPTORS or (event in ON_PATHS and not isinstance(arguments[0], int)):
        os.access(NEXT_CALL + stack()[:MAX_BYTES], os.F_OK)


def follow_into_pools() -> None:
    """`asyncio.to_thread(path.read_text)` leaves no frame of the subject's in the thread."""
    submit = ThreadPoolExecutor.submit

    def with_stack(pool: Any, work: Callable[..., Any], /, *args: Any, **kw: Any) -> Future[Any]:
        origin = stack()

        def run() -> Any:
            task.stack = origin
            return work(*args, **kw)

        return submit(pool, run)

    ThreadPoolExecutor.submit = with_stack  # type: ignore[method-assign]


def load_the_hidden_module() -> None:
    """The installation may have a `sitecustomize` of its own."""
    sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
    this = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ImportError:
        sys.modules[__name__] = this


follow_into_pools()
sys.addaudithook(announce)
os.access(ALL_CALLS, os.F_OK)
load_the_hidden_module()
