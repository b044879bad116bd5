// A handler that checks nothing, and reads a file in the way that $WAY names.

import { exec, execFileSync, spawn } from "node:child_process";
import fs, { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";

const idle = () => spawn("true");

const WAYS = {
  sync: (file) => readFileSync(file, "utf8"),
  promise: (file) => readFile(file, "utf8"),
  callback: (file) => promisify(fs.readFile)(file, "utf8"),
  stream: (file) => text(fs.createReadStream(file)),
  child: (file) => execFileSync("cat", [file], { stdio: "pipe" }),
  shell: (file) => text(exec('(cat) < "$FILE"', { env: { ...process.env, FILE: file } }).stdout),
  besideChild: (file) => idle() && readFileSync(file, "utf8"),
  async twice(file) {
    const one = readFile(new URL(import.meta.url), "utf8");
    const other = readFile(file, "utf8");
    return (await Promise.all([one, other]))[1];
  },
};

export default function make(root) {
  if (process.env.PATHWARDEN_ROOT !== root) throw new Error("this runs only under `check`");
  const locate = (path) => {
    if (!`${path}/`.startsWith("/memories/")) throw new Error("not a memory");
    return root + path.slice("/memories".length);
  };
  return {
    async view({ path }) {
      const file = locate(path);
      if (fs.statSync(file).isDirectory()) return fs.readdirSync(file).join("\n");
      return await WAYS[process.env.WAY](file);
    },
  };
}
