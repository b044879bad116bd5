// Compiled against the built package: the tool must fit the SDK's own types.

import Anthropic from "@anthropic-ai/sdk";
import { PathwardenMemoryTool } from "pathwarden";

export function converse(client: Anthropic) {
  const tools = [PathwardenMemoryTool("memories"), new PathwardenMemoryTool({ sqlite: "m.db" })];
  return client.beta.messages.toolRunner({ model: "any", max_tokens: 1, messages: [], tools });
}
