// Bounds the processes of all tools together. A tool that has lost its own starts another.

import { type Process, within } from "./process.js";

const MAX_PROCESSES = 32;

/** Room for one process. Only whoever took the slot from the pool may use it. */
export class Slot {
  owner: object | undefined;
  process: Process | undefined;

  async vacate(grace: number): Promise<void> {
    const { process } = this;
    this.owner = this.process = undefined;
    await process?.end(grace);
  }
}

/** The empty ones first, and then the one that has gone unused for longest. */
const idle = Array.from({ length: MAX_PROCESSES }, () => new Slot());
/** In the order of arrival. */
const waiting = new Set<(slot: Slot) => void>();

/** The owner's slot, else the cheapest to give up. `undefined` if all stay busy for that long. */
export async function take(owner: object, milliseconds: number): Promise<Slot | undefined> {
  const slot = takeOwn(owner) ?? idle.shift();
  if (slot) return slot;
  let receive: (slot: Slot) => void = () => {};
  const given = new Promise<Slot | undefined>((resolve) => waiting.add((receive = resolve)));
  await within(milliseconds, given, undefined);
  return waiting.delete(receive) ? undefined : given;
}

export function takeOwn(owner: object): Slot | undefined {
  const index = idle.findIndex((slot) => slot.owner === owner);
  return index < 0 ? undefined : idle.splice(index, 1)[0];
}

/** Straight to the longest waiter, so that busy tools cannot starve it. */
export function giveBack(slot: Slot): void {
  const [receive] = waiting;
  if (receive) {
    waiting.delete(receive);
    receive(slot);
  } else if (slot.process) {
    idle.push(slot);
  } else {
    idle.unshift(slot);
  }
}
