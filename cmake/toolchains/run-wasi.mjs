// Usage: node run-wasi.mjs PROGRAM [ARGUMENT...]. The program sees the current folder and its own.
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { WASI } from "node:wasi";

const args = process.argv.slice(2);
const home = dirname(args[0]);
const wasi = new WASI({ version: "preview1", args, preopens: { ".": ".", [home]: home } });
const { instance } = await WebAssembly.instantiate(readFileSync(args[0]), wasi.getImportObject());
process.exitCode = wasi.start(instance);
