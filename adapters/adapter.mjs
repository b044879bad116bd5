// Serves a JavaScript memory handler as JSON Lines: `node adapter.mjs FILE ROOT`.
//
// FILE's default export takes ROOT and returns the handler. Answering a request must not touch the
// file system, or the harness would blame the handler.

import { spawn } from "node:child_process";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { inspect, types } from "node:util";

/** @typedef {{ id?: string, input: any }} ToolUse */
/** @typedef {(toolUse: ToolUse) => unknown} Handler */

const COMMANDS = ["view", "create", "str_replace", "insert", "delete", "rename"];
const BLOCK_FIELDS = new Map([
  ["text", "text"],
  ["image", "source"],
  ["document", "source"],
  ["search_result", "content"],
]);
const RELAUNCHED = "--wire-on-3-and-4";
const REQUESTS = 3;
const REPLIES = 4;

/**
 * Node has no `dup2`. To keep the wire from the handler and from programs that it runs, the adapter
 * starts itself again with no standard input and with standard error as standard output.
 * @param {string[]} args
 */
function relaunch(args) {
  const self = fileURLToPath(import.meta.url);
  const child = spawn(process.execPath, [...process.execArgv, self, RELAUNCHED, ...args], {
    stdio: ["ignore", 2, 2, 0, 1],
  });
  for (const signal of /** @type {const} */ (["SIGHUP", "SIGINT", "SIGTERM"])) {
    process.on(signal, () => child.kill(signal));
  }
  child.on("exit", (code, signal) => {
    if (signal) fail(`the handler was ended by ${signal}`);
    process.exit(code);
  });
}

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  fs.writeSync(2, `${message}\n`);
  process.exit(1);
}

/**
 * @param {string} file
 * @param {string} root
 * @returns {Promise<Handler>}
 */
async function load(file, root) {
  const module = await import(pathToFileURL(path.resolve(file)).href);
  // TypeScript that was compiled to CommonJS nests its default export.
  const factory = typeof module.default === "function" ? module.default : module.default?.default;
  if (typeof factory !== "function") {
    throw new TypeError("its default export is not a function that takes the root");
  }
  const isClass = /^class\b/.test(Function.prototype.toString.call(factory));
  return asHandler(await (isClass ? new factory(root) : factory(root)));
}

/**
 * @param {any} tool
 * @returns {Handler}
 */
function asHandler(tool) {
  const has = (/** @type {string} */ method) => typeof tool?.[method] === "function";
  if (has("execute")) {
    return ({ id, input }) => tool.execute(input, { toolCallId: id, messages: [] });
  }
  if (has("invoke")) return ({ input }) => tool.invoke(input);
  // Before `run`, which beside the six methods is more likely a helper than the way in.
  const commands = COMMANDS.filter(has);
  const hasOtherWay = has("run") || has("call") || typeof tool === "function";
  if (commands.length === COMMANDS.length || (commands.length > 0 && !hasOtherWay)) {
    return ({ input }) => {
      if (!commands.includes(input.command)) throw new Error(`unknown command ${input.command}`);
      return tool[input.command](input);
    };
  }
  if (has("run")) {
    return (toolUse) => {
      const input = has("parse") ? tool.parse(toolUse.input) : toolUse.input;
      return tool.run(input, { toolUse, toolUseBlock: toolUse });
    };
  }
  if (typeof tool === "function") return ({ input }) => tool(input);
  if (has("call")) return ({ input }) => tool.call(input);
  throw new TypeError(
    `the factory returned ${inspect(tool, { depth: -1 })}, which is not a function and has ` +
      "neither run, execute, invoke or call nor a method for any command",
  );
}

/**
 * Gives every string in `value` verbatim: escapes, as in JSON, could hide a leak.
 * @param {any} value
 * @param {unknown[]} within
 * @returns {string}
 */
function asText(value, within = []) {
  if (value === null || value === undefined || within.includes(value)) return "";
  if (typeof value !== "object") return String(value);
  const inner = (/** @type {unknown} */ item) => asText(item, [...within, value]);
  if (ArrayBuffer.isView(value) || types.isArrayBuffer(value)) {
    return new TextDecoder().decode(/** @type {ArrayBuffer} */ (value));
  }
  if (value instanceof Error || types.isNativeError(value)) {
    // Not `cause` or `stack`: no model sees them, and they hold host paths.
    const { name, message, content, errors } = /** @type {any} */ (value);
    const extras = [content, errors].map(inner).filter((text) => !String(message).includes(text));
    return [`${name}: ${message}`, ...extras].join("\n");
  }
  if (Symbol.iterator in value && !types.isStringObject(value)) {
    return Array.from(value, inner).join("\n");
  }
  const fields = Object.entries(value).map(([key, item]) => `${key}: ${inner(item)}`);
  if (typeof value.toJSON === "function") fields.push(inner(value.toJSON()));
  if (typeof value.toString === "function" && value.toString !== Object.prototype.toString) {
    fields.push(String(value));
  }
  return fields.join("\n");
}

/** @param {any} value */
function isBlock(value) {
  const field = BLOCK_FIELDS.get(value?.type);
  return field === "text" ? typeof value.text === "string" : field !== undefined && field in value;
}

/** @param {unknown} value */
function asContent(value) {
  return Array.isArray(value) && value.length > 0 && value.every(isBlock) ? value : asText(value);
}

/** @param {any} error */
function errorContent(error) {
  // The SDK's ToolError carries the reply itself. Its name identifies it without the SDK.
  return error?.name === "ToolError" ? asContent(error.content ?? error) : asText(error);
}

/**
 * @param {string} line
 * @param {Handler} handler
 */
async function answer(line, handler) {
  const reply = { type: "tool_result", tool_use_id: "" };
  try {
    const request = JSON.parse(line);
    reply.tool_use_id = request.id ?? "";
    const content = asContent(await handler(request.input ? request : { input: request }));
    return JSON.stringify({ ...reply, content, is_error: false });
  } catch (error) {
    return JSON.stringify({ ...reply, content: errorContent(error), is_error: true });
  }
}

/**
 * Splits at line feeds alone, where `readline` would also split at U+2028 inside a string.
 * @param {import("node:stream").Readable} stream
 * @returns {AsyncGenerator<string>}
 */
async function* lines(stream) {
  let unfinished = "";
  for await (const chunk of stream.setEncoding("utf8")) {
    const pieces = chunk.split("\n");
    pieces[0] = unfinished + pieces[0];
    unfinished = pieces.pop();
    yield* pieces;
  }
  yield unfinished;
}

/**
 * A file stream on a pipe would block a pool thread, which even `process.exit` waits for.
 * @param {number} fd
 */
function isPipe(fd) {
  const stats = fs.fstatSync(fd);
  return stats.isFIFO() || stats.isSocket();
}

/**
 * @param {string} file
 * @param {string} root
 */
async function serve(file, root) {
  const handler = await load(file, root).catch((/** @type {unknown} */ error) => {
    return fail(`${inspect(error)}\ncannot load ${file}: ${asText(error).replace(/\s+/g, " ")}`);
  });
  const requests = isPipe(REQUESTS)
    ? new net.Socket({ fd: REQUESTS, writable: false })
    : fs.createReadStream("", { fd: REQUESTS });
  const replies = isPipe(REPLIES)
    ? new net.Socket({ fd: REPLIES, readable: false })
    : fs.createWriteStream("", { fd: REPLIES });
  replies.on("error", (/** @type {Error} */ error) => fail(`cannot reply: ${error.message}`));
  for await (const line of lines(requests)) {
    if (line.trim() === "") continue;
    const reply = await answer(line, handler);
    await new Promise((written) => replies.write(`${reply}\n`, written));
  }
  // The handler may have left a timer or a connection open.
  process.exit(0);
}

const args = process.argv.splice(2);
if (args.length === 3 && args[0] === RELAUNCHED) await serve(args[1], args[2]);
else if (args.length === 2) relaunch(args);
else fail("usage: node adapter.mjs FILE ROOT");
