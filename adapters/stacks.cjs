// Tells the harness which line is touching a file. It is loaded with `--require`.
//
// The harness sees every system call of a subject. So the stack is sent as the name in a call that
// does nothing. Node makes its calls on any thread, so a stack stands for all calls until the next,
// and is empty while operations of two different lines are under way. Their paths then tell them apart.

const { AsyncLocalStorage } = require("node:async_hooks");
const childProcess = require("node:child_process");
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const { fileURLToPath } = require("node:url");
const { isMainThread } = require("node:worker_threads");

// src/harness/transport/stacks.rs reads these.
const ALL_CALLS = "/dev/null/pathwarden-all\n";
const ON_PATHS = "/dev/null/pathwarden-paths\n";
const NEXT_CHILD = "/dev/null/pathwarden-child\n";
const MAX_LENGTH = 3000;
const MAX_PATH = 400;
const FRAME = /^\s+at (?:async )?(?:(.*?) \()?((?:file:\/\/)?\/.*):(\d+):\d+\)?$/;

const ON_FILES = `access appendFile chmod chown copyFile cp createReadStream createWriteStream ftruncate link
  lstat mkdir mkdtemp open opendir readFile readdir rename rm rmdir stat symlink truncate unlink utimes writeFile`;
const STARTS = "exec execFile spawn";

const { existsSync } = fs;
/** @type {Set<{ stack: string }>} */
const underWay = new Set();
/**
 * The operation that Node is carrying out in steps, as for a stream or a recursive `rm`, or that has called back.
 * @type {AsyncLocalStorage<{ stack: string, path: unknown }>}
 */
const outer = new AsyncLocalStorage();

/** A line for each frame outside Node itself, innermost first. The text has source maps applied. */
function stack() {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 40;
  const trace = String(new Error().stack);
  Error.stackTraceLimit = limit;
  let lines = "";
  for (const row of trace.split("\n")) {
    const [, name = "", place, line] = FRAME.exec(row) ?? [];
    const file = place?.startsWith("file:") ? fileURLToPath(place) : place;
    if (file && file !== __filename) lines += `${line}\t${name}\t${file}\n`;
  }
  return lines.slice(0, MAX_LENGTH);
}

function announce() {
  const stacks = [...underWay].map((operation) => operation.stack);
  const lines = new Set(stacks.map((text) => text.split("\n", 1)[0]));
  existsSync(ALL_CALLS + (lines.size === 1 ? stacks[0] : ""));
}

/**
 * Keeps an operation among those under way until it returns, calls back or settles.
 * @param {Function} original
 * @param {unknown} self
 * @param {any[]} args
 */
function track(original, self, args) {
  const [own, earlier] = [stack(), outer.getStore()];
  // A library may look at a file and open it in the callback, where no line of its caller is left.
  const inherited = !own || earlier?.path === args[0] ? (earlier?.stack ?? "") : "";
  const operation = { stack: (own + inherited).slice(0, MAX_LENGTH), path: args[0] };
  const end = () => underWay.delete(operation) && announce();
  const callback = args.at(-1);
  let isPending = typeof callback === "function";
  if (isPending) {
    args[args.length - 1] = (/** @type {unknown[]} */ ...results) => {
      end();
      return callback(...results);
    };
  }
  underWay.add(operation);
  const paths = args.slice(0, 2).filter((path) => typeof path === "string" && path.length < MAX_PATH);
  existsSync(ON_PATHS + JSON.stringify([paths, operation.stack]));
  announce();
  try {
    const result = outer.run(operation, () => Reflect.apply(original, self, args));
    isPending ||= result instanceof Promise;
    return result instanceof Promise ? result.finally(end) : result;
  } catch (error) {
    isPending = false;
    throw error;
  } finally {
    if (!isPending) end();
  }
}

/**
 * The stack that starts a program explains that program's calls, and none of this one's.
 * @param {Function} original
 * @param {unknown} self
 * @param {any[]} args
 */
function start(original, self, args) {
  existsSync(NEXT_CHILD + stack());
  return Reflect.apply(original, self, args);
}

/**
 * A proxy keeps what hangs on a function, such as its form for `promisify`.
 * @param {any} module
 * @param {string} names
 * @param {typeof track} apply
 */
function wrap(module, names, apply) {
  for (const name of names.split(/\s+/).flatMap((name) => [name, `${name}Sync`])) {
    if (module[name]) module[name] = new Proxy(module[name], { apply });
  }
}

if (isMainThread) {
  wrap(fs, ON_FILES, track);
  wrap(fs.promises, ON_FILES, track);
  wrap(childProcess, STARTS, start);
  syncBuiltinESMExports();
  announce();
}
