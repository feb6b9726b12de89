// Calls into the WebAssembly module. wasm/host.rs is the other side.

import base64 from "#wasm";

import { PetrelError } from "./error.js";
import type { ErrorKind } from "./error.js";

/** The address of a value that the module owns. */
export type Handle = number;
export type Value = string | bigint;

interface Exports {
  memory: WebAssembly.Memory;
  file_kind(): void;
  keys_new(count: number): Handle;
  keys_join(keys: Handle, other: Handle): void;
  keys_describe(keys: Handle): void;
  keys_free(keys: Handle): void;
  check_begin(
    keys: Handle,
    hasName: boolean,
    anyName: boolean,
    allowRetired: boolean,
    minCounter: bigint,
    threshold: number,
    maxAge: bigint,
    now: bigint,
  ): Handle;
  check_update(check: Handle): void;
  check_finish(check: Handle): void;
  check_finish_digest(check: Handle, length: bigint): void;
  check_free(check: Handle): void;
  trust_update(count: number): void;
}

/** What the module gave with each error, after its kind and its message. */
export const details = new WeakMap<PetrelError, Value[]>();

function moduleBytes(): BufferSource {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

export class Module {
  exports!: Exports;
  #inputs: Uint8Array[] = [];
  #taken = 0;
  #outputs: Value[] = [];
  #hasFailed = false;

  static async load(): Promise<Module> {
    const module = new Module();
    const decoder = new TextDecoder();
    // Addresses arrive as signed numbers, and the memory's buffer changes whenever it grows.
    const view = (address: number, length?: number) =>
      new Uint8Array(module.exports.memory.buffer, address >>> 0, length);
    const host = {
      next_length: () => module.#inputs[module.#taken].length,
      take_next: (address: number) => view(address).set(module.#inputs[module.#taken++]),
      give_text: (address: number, length: number) => module.#outputs.push(decoder.decode(view(address, length))),
      give_number: (number: bigint) => module.#outputs.push(BigInt.asUintN(64, number)),
      fail: () => (module.#hasFailed = true),
    };
    const { instance } = await WebAssembly.instantiate(moduleBytes(), { host });
    module.exports = instance.exports as unknown as Exports;
    return module;
  }

  /** Runs one export with its byte strings. Gives what it returned, and the values that it gave. */
  call<T>(inputs: Uint8Array[], run: (exports: Exports) => T): [T, Value[]] {
    [this.#inputs, this.#taken, this.#outputs, this.#hasFailed] = [inputs, 0, [], false];
    const returned = run(this.exports);
    this.#inputs = [];
    if (!this.#hasFailed) return [returned, this.#outputs];
    const [kind, message, ...rest] = this.#outputs;
    const error = new PetrelError(kind as ErrorKind, message as string);
    details.set(error, rest);
    throw error;
  }
}

let loading: Promise<Module> | undefined;

/** The one instance. A failure is not remembered, so the next call tries again. */
export function loaded(): Promise<Module> {
  return (loading ??= Module.load().catch((cause) => {
    loading = undefined;
    throw new Error(`Petrel's WebAssembly module could not start: ${cause}`, { cause });
  }));
}
