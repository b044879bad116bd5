"""A memory tool for Anthropic's Python SDK, backed by `pathwarden serve`.

runner = client.beta.messages.tool_runner(tools=[PathwardenMemoryTool("memories")], ...)
"""

from ._command import Options, PathwardenError
from ._tools import AsyncPathwardenMemoryTool, PathwardenMemoryTool

__all__ = ["AsyncPathwardenMemoryTool", "Options", "PathwardenError", "PathwardenMemoryTool"]
