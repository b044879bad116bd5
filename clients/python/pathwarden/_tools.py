"""The SDK's two memory tool interfaces over a connection."""

from __future__ import annotations

import json
import threading
import weakref
from typing import TYPE_CHECKING

from anthropic.lib.tools import BetaFunctionToolResultType, ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool
from anyio import CancelScope, to_thread

from ._command import Options, StrPath, serve_command
from ._connection import Connection

if TYPE_CHECKING:
    from anthropic.types.beta import BetaCacheControlEphemeralParam, BetaMemoryTool20250818Command
    from typing_extensions import Self, Unpack


class _Client:
    def __init__(self, root: StrPath | None, options: Options) -> None:
        self.connection = Connection(serve_command(root, options))
        # At exit, a daemon thread may still have the turn. The closing pipe then ends the process.
        weakref.finalize(self, self.connection.close, wait_for_turn=False)

    def call(
        self, input: object, tool_use_id: str | None, cancelled: threading.Event | None = None
    ) -> BetaFunctionToolResultType:
        request = {"type": "tool_use", "id": tool_use_id, "name": "memory", "input": input}
        reply = json.loads(self.connection.send(json.dumps(request).encode() + b"\n", cancelled))
        content: BetaFunctionToolResultType = reply["content"]
        if reply.get("is_error"):
            raise ToolError(content)
        return content


class PathwardenMemoryTool(BetaAbstractMemoryTool):
    """Serves the directory `root`, or the database given as `sqlite`, as /memories.

    Threads and forked children may share one tool. Raises `PathwardenError` if the program is
    missing or refuses the options.
    """

    def __init__(
        self,
        root: StrPath | None = None,
        *,
        cache_control: BetaCacheControlEphemeralParam | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._client = _Client(root, options)

    def call(self, input: object, *, tool_use_id: str | None = None) -> BetaFunctionToolResultType:
        """Runs one command, and raises `ToolError` if it fails. The id is for the audit log."""
        return self._client.call(input, tool_use_id)

    def execute(self, command: BetaMemoryTool20250818Command) -> BetaFunctionToolResultType:
        return self.call(command.to_dict(warnings=False))

    view = create = str_replace = insert = delete = rename = execute

    def close(self) -> None:
        """Ends the process. A later call starts another."""
        self._client.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncPathwardenMemoryTool(BetaAsyncAbstractMemoryTool):
    """`PathwardenMemoryTool` for `AsyncAnthropic`.

    A call that is cancelled while it waits for its turn never runs. One that was sent finishes.
    """

    def __init__(
        self,
        root: StrPath | None = None,
        *,
        cache_control: BetaCacheControlEphemeralParam | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._client = _Client(root, options)

    async def call(
        self, input: object, *, tool_use_id: str | None = None
    ) -> BetaFunctionToolResultType:
        """Runs one command, and raises `ToolError` if it fails. The id is for the audit log."""
        # A thread reads the reply even if the caller has left, and belongs to no one event loop.
        cancelled = threading.Event()
        try:
            return await to_thread.run_sync(
                self._client.call, input, tool_use_id, cancelled, abandon_on_cancel=True
            )
        finally:
            cancelled.set()

    async def execute(self, command: BetaMemoryTool20250818Command) -> BetaFunctionToolResultType:
        return await self.call(command.to_dict(warnings=False))

    view = create = str_replace = insert = delete = rename = execute

    async def close(self) -> None:
        """Ends the process. A later call starts another."""
        with CancelScope(shield=True):
            await to_thread.run_sync(self._client.connection.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
