// One request at a time to a tool's process, which is started when it is needed.

import { ToolError } from "@anthropic-ai/sdk/lib/tools/ToolError";

import type { Command } from "./command.js";
import * as pool from "./pool.js";
import { MILLISECONDS_TO_EXIT, NoReply, Process } from "./process.js";

const PING = '{"type":"ping"}\n';

// The model reads these, so they hold no host path. The cause is on standard error.
const UNAVAILABLE = "Error: The memory store is unavailable. Nothing was changed.";
const BUSY = "Error: The memory store was not ready in time. Nothing was changed.";
const UNKNOWN = "so the command may or may not have taken effect. View the path before you try again.";
const INTERRUPTED = `Error: The memory store stopped before it replied, ${UNKNOWN}`;
const UNANSWERED = `Error: The memory store did not reply in time, ${UNKNOWN}`;

export class Connection {
  readonly #command: Command;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(command: Command) {
    this.#command = command;
  }

  /** Sends `line` at most once, after all earlier lines, and returns the reply. */
  send(line: string, signal?: AbortSignal | null): Promise<string> {
    const sendBy = performance.now() + this.#command.timeout;
    const timeLeft = () => sendBy - performance.now();
    const reply = this.#inTurn(async () => {
      const slot = timeLeft() > 0 && (await pool.take(this, timeLeft()));
      if (!slot) throw new ToolError(BUSY);
      try {
        const live = await this.#liveProcess(slot, timeLeft);
        signal?.throwIfAborted();
        // A limit of its own, since cutting a command short leaves its outcome unknown.
        const reply = await live.exchange(line, this.#command.timeout);
        if (typeof reply === "string") return reply;
        await slot.vacate(0);
        throw new ToolError(reply === NoReply.Late ? UNANSWERED : INTERRUPTED);
      } finally {
        pool.giveBack(slot);
      }
    });
    return signal ? unlessAborted(reply, signal) : reply;
  }

  close(): Promise<void> {
    return this.#inTurn(async () => {
      const slot = pool.takeOwn(this);
      await slot?.vacate(MILLISECONDS_TO_EXIT).finally(() => pool.giveBack(slot));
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

  async #liveProcess(slot: pool.Slot, timeLeft: () => number): Promise<Process> {
    // A process that was killed a moment ago still accepts a write. Only a reply proves that it
    // outlived the idle time, and the command itself cannot be risked twice.
    const own = slot.owner === this ? slot.process : undefined;
    if (own && typeof (await own.exchange(PING, timeLeft())) === "string") return own;
    await slot.vacate(own ? 0 : Math.min(MILLISECONDS_TO_EXIT, timeLeft()));
    if (timeLeft() <= 0) throw new ToolError(BUSY);
    const started = new Process(this.#command);
    Object.assign(slot, { owner: this, process: started });
    const pong = await started.exchange(PING, timeLeft());
    if (typeof pong === "string") return started;
    await slot.vacate(0);
    throw new ToolError(pong === NoReply.Late ? BUSY : UNAVAILABLE);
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
