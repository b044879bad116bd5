// A memory tool for Anthropic's TypeScript SDK, backed by `pathwarden serve`.

import { ToolError } from "@anthropic-ai/sdk/lib/tools/ToolError";
import type {
  BetaCacheControlEphemeral,
  BetaMemoryTool20250818,
  BetaToolResultContentBlockParam,
} from "@anthropic-ai/sdk/resources/beta";

import { type ServeOptions, serveCommand } from "./command.js";
import { Connection } from "./connection.js";

export { PathwardenError } from "./command.js";

type Content = string | BetaToolResultContentBlockParam[];

/** The rest go into the tool's definition, under the SDK's names. */
export interface Options extends ServeOptions {
  allowedCallers?: BetaMemoryTool20250818["allowed_callers"] | undefined;
  cacheControl?: BetaCacheControlEphemeral | undefined;
  deferLoading?: boolean | undefined;
  inputExamples?: BetaMemoryTool20250818["input_examples"] | undefined;
  strict?: boolean | undefined;
}

/** What the SDK's runner tells a tool about a call. */
export interface RunContext {
  toolUse?: { id: string };
  /** The name of `toolUse` in older releases. */
  toolUseBlock?: { id: string };
  /** A call that is aborted while it waits for its turn never runs. One that was sent finishes. */
  signal?: AbortSignal | null | undefined;
}

export interface PathwardenMemoryTool extends BetaMemoryTool20250818 {
  /** Runs one command, and throws `ToolError` if it fails. Calls run in the order they are made. */
  run(input: unknown, context?: RunContext): Promise<Content>;
  parse(input: unknown): unknown;
  /** Ends the process, after the calls that are waiting. A later call starts another. */
  close(): Promise<void>;
}

interface Constructor {
  (root: string, options?: Options): PathwardenMemoryTool;
  (options: Options): PathwardenMemoryTool;
  new (root: string, options?: Options): PathwardenMemoryTool;
  new (options: Options): PathwardenMemoryTool;
}

const forgotten = new FinalizationRegistry<Connection>((connection) => void connection.close());

function makeTool(first?: string | Options, rest?: Options): PathwardenMemoryTool {
  const { allowedCallers, cacheControl, deferLoading, inputExamples, strict, ...options } =
    typeof first === "string" ? { ...rest, root: first } : { ...first, ...rest };
  const connection = new Connection(serveCommand(options));

  async function run(input: unknown, context?: RunContext): Promise<Content> {
    const id = (context?.toolUse ?? context?.toolUseBlock)?.id;
    const request = JSON.stringify({ type: "tool_use", id, name: "memory", input });
    const line = await connection.send(`${request}\n`, context?.signal);
    const reply = JSON.parse(line) as { content: Content; is_error?: boolean };
    if (reply.is_error) throw new ToolError(reply.content);
    return reply.content;
  }
  // `run` rather than the tool, which a caller may have spread into another object.
  forgotten.register(run, connection);

  return {
    type: "memory_20250818",
    name: "memory",
    ...(allowedCallers && { allowed_callers: allowedCallers }),
    ...(cacheControl && { cache_control: cacheControl }),
    ...(deferLoading !== undefined && { defer_loading: deferLoading }),
    ...(inputExamples && { input_examples: inputExamples }),
    ...(strict !== undefined && { strict }),
    run,
    parse: (input) => input,
    close: () => connection.close(),
  };
}

/**
 * Serves the directory `root`, or the database given as `sqlite` or `postgres`, as /memories.
 * `new` is optional.
 *
 * @throws {PathwardenError} if the program is missing or refuses the options.
 * @example
 * client.beta.messages.toolRunner({ ...params, tools: [PathwardenMemoryTool("memories")] });
 */
export const PathwardenMemoryTool = makeTool as Constructor;
