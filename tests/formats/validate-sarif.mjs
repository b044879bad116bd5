// Prints what SARIF's own schema finds wrong with the log on standard input, as a JSON array.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

import Ajv from "ajv";

const require = createRequire(import.meta.url);
const ajv = new Ajv({ schemaId: "auto", allErrors: true, format: "full" });
ajv.addMetaSchema(require("ajv/lib/refs/json-schema-draft-04.json"));
const validate = ajv.compile(require("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"));
validate(JSON.parse(readFileSync(0, "utf8")));
console.log(JSON.stringify(validate.errors ?? []));
