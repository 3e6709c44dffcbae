// Usage: node encode.mjs spfast.wasm MODEL TEXT. docs/embedding.md shows how to build spfast.wasm.
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const [wasmPath, modelPath, text] = process.argv.slice(2);
const wasi = new WASI({ version: "preview1" });
const { instance } = await WebAssembly.instantiate(readFileSync(wasmPath), wasi.getImportObject());
wasi.initialize(instance);
const spfast = instance.exports;

// A view lasts only until the memory grows, so each is made anew.
const bytesAt = (address) => Buffer.from(spfast.memory.buffer, address);
const wordAt = (address) => bytesAt(address).readUInt32LE();

function copyIn(bytes) {
  const address = spfast.malloc(bytes.length);
  bytesAt(address).set(bytes);
  return [address, bytes.length];
}

const result = spfast.malloc(4); // for a pointer or a count
const error = spfast.malloc(1024); // a spfast_error: a status, then the message

function check(status) {
  if (status === 0) return wordAt(result);
  const message = bytesAt(error + 4);
  throw new Error(message.toString("utf8", 0, message.indexOf(0)));
}

const tokenizer = check(spfast.spfast_load_memory(...copyIn(readFileSync(modelPath)), 0, result, error));
const encoder = check(spfast.spfast_encoder_new(tokenizer, 0, result, error));
const [input, size] = copyIn(Buffer.from(text));
const capacity = spfast.spfast_max_ids(tokenizer, size);
const ids = spfast.malloc(4 * capacity);
const count = check(spfast.spfast_encode(encoder, input, size, 0, ids, capacity, result, error));
console.log(new Int32Array(spfast.memory.buffer, ids, count).join(" "));
