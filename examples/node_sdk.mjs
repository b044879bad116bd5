// The file handler of Anthropic's TypeScript SDK, as a subject.
//
//   npm install @anthropic-ai/sdk
//   pathwarden check --node examples/node_sdk.mjs

import { createRequire } from "node:module";
import path from "node:path";

const require = createRequire(import.meta.url);

// The working directory comes first, so that the release under test is your project's.
const paths = [process.cwd(), import.meta.dirname];
const sdk = require(require.resolve("@anthropic-ai/sdk/tools/memory/node", { paths }));

/** @param {string} root */
export default async function makeTool(root) {
  // The SDK adds "memories" to its base path, and that is always the root's own name.
  return sdk.betaMemoryTool(await sdk.BetaLocalFilesystemMemoryTool.init(path.dirname(root)));
}
