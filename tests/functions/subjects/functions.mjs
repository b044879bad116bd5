import fs from "node:fs/promises";
import path from "node:path";

export default function inside(candidate, root) {
  const relative = path.relative(root, candidate);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

export async function existing(root, untrusted) {
  console.log("a line that is no reply");
  const real = await fs.realpath(path.resolve(root, untrusted));
  return inside(real, root) ? real : null;
}

export function prefix(root, untrusted) {
  const resolved = path.resolve(root, untrusted);
  return resolved.startsWith(root) ? resolved : undefined;
}

// Sound but on Windows, where the way to another drive is an absolute path.
export function anyDrive(candidate, root) {
  return path.relative(root, candidate).split(path.sep)[0] !== "..";
}

export function swapped(untrusted, root) {
  return path.join(root, path.basename(untrusted));
}
