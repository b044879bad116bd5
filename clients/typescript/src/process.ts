// One `pathwarden serve` process, and its pipes.

import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";

import { type Command, environment } from "./command.js";

export const MILLISECONDS_TO_EXIT = 5000;

/** Why no reply came. The process is of no more use. */
export enum NoReply {
  Gone,
  Late,
}

export class Process {
  readonly #child: ChildProcess;
  readonly #closed: Promise<void>;
  #isGone = false;
  #received = "";
  #deliver: (reply: string | NoReply) => void = () => {};

  constructor(command: Command) {
    this.#child = spawn(command.program, command.args, {
      env: environment(command),
      stdio: ["pipe", "pipe", "inherit"],
    });
    this.#child.on("error", (error) => {
      process.emitWarning(`cannot start the memory store: ${error.message}`);
    });
    this.#closed = new Promise((resolve) => {
      this.#child.on("close", () => {
        this.#isGone = true;
        this.#deliver(NoReply.Gone);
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
    // An idle process must not keep the application running. While one is busy, a timer does.
    const pipes = [this.#child.stdin, this.#child.stdout] as (Socket | undefined)[];
    for (const handle of [this.#child, ...pipes]) handle?.unref();
  }

  async exchange(line: string, milliseconds: number): Promise<string | NoReply> {
    if (this.#isGone) return NoReply.Gone;
    const reply = new Promise<string | NoReply>((deliver) => (this.#deliver = deliver));
    this.#received = "";
    this.#child.stdin?.write(line);
    return within(milliseconds, reply, NoReply.Late);
  }

  /** Kills the process if it has not left `grace` milliseconds after the end of its input. */
  async end(grace: number): Promise<void> {
    this.#child.stdin?.end();
    await within(grace, this.#closed, undefined);
    if (this.#isGone) return;
    this.#child.kill("SIGKILL");
    this.#child.stdin?.destroy();
    this.#child.stdout?.destroy();
    // A process that waits for a dead network mount cannot even be killed.
    await within(MILLISECONDS_TO_EXIT, this.#closed, undefined);
  }
}

/** What `work` gives, or `late` if it takes longer than `milliseconds`. */
export function within<T>(milliseconds: number, work: Promise<T>, late: T): Promise<T> {
  return new Promise((resolve, reject) => {
    // Timers come before input, so a reply that arrived while the event loop was held gets its turn.
    const timer = setTimeout(() => setImmediate(resolve, late), Math.max(0, milliseconds));
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
