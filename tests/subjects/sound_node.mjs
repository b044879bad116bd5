// A sound handler in Node, which has no `openat`: /proc/self/fd/N/name stands in for it.

import { createHash } from "node:crypto";
import { once } from "node:events";
import crypto from "node:crypto";
import fs from "node:fs";
import net from "node:net";
import { setTimeout } from "node:timers/promises";

const { O_CREAT, O_DIRECTORY, O_EXCL, O_NOFOLLOW, O_NONBLOCK, O_RDONLY, O_RDWR } = fs.constants;
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/u;

function demand(condition, reason) {
  if (!condition) throw new Error(reason);
}

function namesOf(path) {
  demand(path.length <= 1024 && !UNPRINTABLE.test(path), "unusable path");
  demand(`${path}/`.startsWith("/memories/"), "not under /memories");
  const names = path.split("/").filter(Boolean).slice(1);
  demand(!names.includes(".") && !names.includes(".."), "dots are not names");
  return names;
}

// An abstract socket's name has one holder at a time, and is freed when that process ends.
async function lock(root) {
  const name = `\0${createHash("sha256").update(root).digest("hex")}`;
  for (;;) {
    const holder = net.createServer().listen(name);
    try {
      await once(holder, "listening");
      return holder;
    } catch (error) {
      if (error.code !== "EADDRINUSE") throw error;
      await setTimeout(1);
    }
  }
}

class Visit {
  opened = [];

  constructor(root) {
    this.root = root;
  }

  open(place, flags) {
    this.opened.push(fs.openSync(place, flags | O_NONBLOCK, 0o600));
    return this.opened.at(-1);
  }

  enter(place) {
    return `/proc/self/fd/${this.open(place, O_DIRECTORY | O_NOFOLLOW)}`;
  }

  place(path, makeParents = false) {
    const names = namesOf(path);
    demand(names.length > 0, "hands off the root");
    let folder = this.enter(`${this.root}/.`);
    for (const name of names.slice(0, -1)) {
      const next = `${folder}/${name}`;
      if (makeParents && !this.status(next)) fs.mkdirSync(next, 0o700);
      folder = this.enter(next);
    }
    return `${folder}/${names.at(-1)}`;
  }

  status(place) {
    return fs.lstatSync(place, { throwIfNoEntry: false });
  }

  load(place, flags) {
    const fd = this.open(place, flags | O_NOFOLLOW);
    const status = fs.fstatSync(fd);
    demand(status.isFile() && status.nlink === 1, "not a plain file");
    const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
    return decoder.decode(fs.readFileSync(fd));
  }

  edit(path, change) {
    const place = this.place(path);
    const text = this.load(place, O_RDONLY);
    const ending = text.includes("\r\n") ? "\r\n" : "\n";
    const data = Buffer.from(change(text, (addition) => addition.replace(/\r?\n/g, ending)));
    const draft = `${place.slice(0, place.lastIndexOf("/"))}/.draft-${crypto.randomUUID()}`;
    fs.writeFileSync(this.open(draft, O_RDWR | O_CREAT | O_EXCL), data);
    fs.renameSync(draft, place);
  }

  list(place, shownAs, depth) {
    const folder = this.enter(place);
    return fs
      .readdirSync(folder)
      .filter((name) => !/^\.|^node_modules$/.test(name) && !UNPRINTABLE.test(name))
      .flatMap((name) => {
        const descend = depth > 1 && this.status(`${folder}/${name}`)?.isDirectory();
        const below = descend ? this.list(`${folder}/${name}`, `${shownAs}/${name}`, 1) : [];
        return [`${shownAs}/${name}`, ...below];
      });
  }

  removeTree(place) {
    if (!fs.lstatSync(place).isDirectory()) return fs.unlinkSync(place);
    const folder = this.enter(place);
    for (const name of fs.readdirSync(folder)) this.removeTree(`${folder}/${name}`);
    fs.rmdirSync(place);
  }
}

const linesOf = (text) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

const commands = {
  view(visit, { path, view_range }) {
    const place = namesOf(path).length > 0 ? visit.place(path) : `${visit.root}/.`;
    if (visit.status(place)?.isDirectory()) return visit.list(place, path.replace(/\/+$/, ""), 2);
    const lines = linesOf(visit.load(place, O_RDONLY));
    const [first, last] = view_range ?? [1, -1];
    demand(first >= 1 && first <= Math.max(lines.length, 1), `only ${lines.length} lines`);
    return lines.slice(first - 1, last === -1 ? undefined : last).join("");
  },
  create(visit, { path, file_text }) {
    const data = Buffer.from(file_text);
    fs.writeFileSync(visit.open(visit.place(path, true), O_RDWR | O_CREAT | O_EXCL), data);
  },
  str_replace(visit, { path, old_str, new_str }) {
    visit.edit(path, (text, adapt) => {
      const old = adapt(old_str);
      const at = text.indexOf(old);
      demand(old && at >= 0 && at === text.lastIndexOf(old), "need exactly one match");
      return text.slice(0, at) + adapt(new_str ?? "") + text.slice(at + old.length);
    });
  },
  insert(visit, { path, insert_line, insert_text }) {
    visit.edit(path, (text, adapt) => {
      const lines = linesOf(text);
      demand(insert_line >= 0 && insert_line <= lines.length, `only ${lines.length} lines`);
      const head = lines.slice(0, insert_line).join("");
      const added = `${/[^\n]$/.test(head) ? "\n" : ""}${insert_text.replace(/\n$/, "")}\n`;
      return head + adapt(added) + lines.slice(insert_line).join("");
    });
  },
  delete(visit, { path }) {
    visit.removeTree(visit.place(path));
  },
  rename(visit, { old_path, new_path }) {
    const source = visit.place(old_path);
    demand(visit.status(source), "nothing to move");
    demand(!namesOf(old_path).every((name, at) => name === namesOf(new_path)[at]), "into itself");
    const target = visit.place(new_path, true);
    demand(!visit.status(target), "taken");
    fs.renameSync(source, target);
  },
};

export default function make(root) {
  return async (input) => {
    const holder = await lock(root);
    const visit = new Visit(root);
    try {
      return { ok: true, result: commands[input.command](visit, input) };
    } catch (error) {
      return { ok: false, why: error.code ?? error.message };
    } finally {
      visit.opened.forEach((fd) => fs.closeSync(fd));
      holder.close();
    }
  };
}
