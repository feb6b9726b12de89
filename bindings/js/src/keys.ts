// Keys inside the module, and the objects that stand for them.

import { toFile } from "./arguments.js";
import { loaded } from "./module.js";
import type { Handle, Module } from "./module.js";
import type { Keys, PreparedKeys } from "./types.js";

const handles = new WeakMap<object, Handle>();
const collected = new FinalizationRegistry<Handle>(async (keys) => (await loaded()).exports.keys_free(keys));

export const listOf = (keys: Keys): unknown[] => (Array.isArray(keys) ? [...keys] : [keys]);

/** A new handle to `all` these keys, which the caller frees. */
function newKeys(module: Module, all: unknown[]): Handle {
  const files = all.filter((key) => !handles.has(key as object)).map((key) => toFile(key, "each of keys"));
  const [handle] = module.call(files, (wasm) => wasm.keys_new(files.length));
  try {
    for (const other of all.flatMap((key) => handles.get(key as object) ?? [])) {
      module.call([], (wasm) => wasm.keys_join(handle, other));
    }
  } catch (error) {
    module.exports.keys_free(handle);
    throw error;
  }
  return handle;
}

/** Lends `use` a handle to `all` these keys. */
export function withKeys<T>(module: Module, all: unknown[], use: (keys: Handle) => T): T {
  const prepared = all.length === 1 && handles.get(all[0] as object);
  if (prepared) return use(prepared);
  const handle = newKeys(module, all);
  try {
    return use(handle);
  } finally {
    module.exports.keys_free(handle);
  }
}

export function prepare(module: Module, all: unknown[]): PreparedKeys {
  const handle = newKeys(module, all);
  const prepared = Object.freeze({ [Symbol.toStringTag]: "PreparedKeys" as const });
  handles.set(prepared, handle);
  collected.register(prepared, handle);
  return prepared;
}
