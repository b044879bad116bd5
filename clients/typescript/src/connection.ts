// One `pathwarden serve` process at a time, and one request at a time to it.

import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";

import { ToolError } from "@anthropic-ai/sdk/lib/tools/ToolError";

import type { Command } from "./command.js";

const PING = '{"type":"ping"}\n';
const MILLISECONDS_TO_EXIT = 5000;

// The model reads these, so they hold no host path. The cause is on standard error.
const UNAVAILABLE = "Error: The memory store is unavailable. Nothing was changed.";
const INTERRUPTED =
  "Error: The memory store stopped before it replied, so the command may or may not have " +
  "taken effect. View the path before you try again.";

class Process {
  readonly #child: ChildProcess;
  readonly #closed: Promise<void>;
  #isGone = false;
  #received = "";
  #deliver: (reply: string | undefined) => void = () => {};

  constructor({ program, args }: Command) {
    this.#child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
    this.#child.on("error", (error) => {
      process.emitWarning(`cannot start the memory store: ${error.message}`);
    });
    this.#closed = new Promise((resolve) => {
      this.#child.on("close", () => {
        this.#isGone = true;
        this.#deliver(undefined);
        resolve();
      });
    });
    // A broken pipe means that the process ended, which "close" reports.
    this.#child.stdin?.on("error", () => {});
    this.#child.stdout?.on("error", () => {});
    this.#child.stdout?.setEncoding("utf8").on("data", (piece: string) => {
      this.#received += piece;
      if (piece.endsWith("\n")) this.#deliver(this.#received);
    });
  }

  /** The reply, or `undefined` if the process is gone. */
  async exchange(line: string): Promise<string | undefined> {
    if (this.#isGone) return undefined;
    this.#holdEventLoop("ref");
    const reply = await new Promise<string | undefined>((deliver) => {
      this.#deliver = deliver;
      this.#child.stdin?.write(line);
    });
    this.#received = "";
    this.#holdEventLoop("unref");
    return reply;
  }

  async end(): Promise<void> {
    this.#child.stdin?.end();
    const deadline = setTimeout(() => this.#child.kill("SIGKILL"), MILLISECONDS_TO_EXIT);
    await this.#closed;
    clearTimeout(deadline);
  }

  #holdEventLoop(method: "ref" | "unref"): void {
    if (this.#isGone) return;
    const pipes = [this.#child.stdin, this.#child.stdout] as (Socket | undefined)[];
    for (const handle of [this.#child, ...pipes.filter((pipe) => !pipe?.destroyed)]) {
      handle?.[method]();
    }
  }
}

export class Connection {
  readonly #command: Command;
  #process: Process | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(command: Command) {
    this.#command = command;
  }

  /** Sends `line` at most once, after all earlier lines, and returns the reply. */
  send(line: string, signal?: AbortSignal | null): Promise<string> {
    const reply = this.#inTurn(async () => {
      const live = await this.#liveProcess();
      signal?.throwIfAborted();
      const reply = await live.exchange(line);
      if (reply === undefined) throw new ToolError(INTERRUPTED);
      return reply;
    });
    return signal ? unlessAborted(reply, signal) : reply;
  }

  close(): Promise<void> {
    return this.#inTurn(async () => {
      await this.#process?.end();
      this.#process = undefined;
    });
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const outcome = this.#queue.then(work);
    // Keeps no error, whose stack would keep the tool from being collected.
    this.#queue = outcome.then(
      () => {},
      () => {},
    );
    return outcome;
  }

  async #liveProcess(): Promise<Process> {
    // A process that was killed a moment ago still accepts a write. Only a reply proves that it
    // outlived the idle time, and the command itself cannot be risked twice.
    if (this.#process && (await this.#process.exchange(PING))) return this.#process;
    this.#process = new Process(this.#command);
    if (!(await this.#process.exchange(PING))) throw new ToolError(UNAVAILABLE);
    return this.#process;
  }
}

/** Lets the caller go, while `work` still reads its reply so that the next call does not get it. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
