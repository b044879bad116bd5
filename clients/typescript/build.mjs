// Builds the package as ES modules and as CommonJS. The SDK ships both, and its runner recognises
// only the ToolError of its own kind.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";

const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
const commonJs = ["--module", "commonjs", "--moduleResolution", "bundler", "--outDir", "dist/cjs"];

fs.rmSync("dist", { recursive: true, force: true });
for (const flags of [[], commonJs]) {
  execFileSync(process.execPath, [tsc, ...flags], { stdio: ["ignore", 2, 2] });
}
fs.writeFileSync("dist/cjs/package.json", '{ "type": "commonjs" }\n');
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) {
  fs.copyFileSync(`../../${licence}`, `dist/${licence}`);
}
