// Calls into the WebAssembly module. wasm/host.rs is the other side.

/** What a caller can do about a failure. Later releases may add kinds. */
export type ErrorKind =
  | "InvalidSignature"
  | "UnknownSigner"
  | "WrongProject"
  | "WrongPurpose"
  | "WrongName"
  | "CounterTooLow"
  | "ContentChanged"
  | "TooFewSigners"
  | "KeyRevoked"
  | "KeyRetired"
  | "Stale"
  | "TrustExpired"
  | "BadUpdate"
  | "Argument"
  | "Malformed"
  | "UnknownScheme"
  | "Insecure";

/** A refusal, or a key or signature that cannot be read. `kind` names the rule. */
export class PetrelError extends Error {
  override readonly name = "PetrelError";

  constructor(
    readonly kind: ErrorKind,
    message: string,
    /** From `updateTrustFile`: the text of the newest version that passed. Store it, since it may revoke a key. */
    readonly newest?: string,
  ) {
    super(message);
  }
}

/** The address of a value that the module owns. */
export type Handle = number;
type Value = string | bigint;

interface Exports {
  memory: WebAssembly.Memory;
  keys_new(count: number): Handle;
  keys_join(keys: Handle, other: Handle): void;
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
  check_finish(check: Handle, keys: Handle): void;
  check_free(check: Handle): void;
  trust_update(count: number): void;
}

export class Module {
  exports!: Exports;
  #inputs: Uint8Array[] = [];
  #taken = 0;
  #outputs: Value[] = [];
  #hasFailed = false;

  static async load(wasm: BufferSource): Promise<Module> {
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
    const { instance } = await WebAssembly.instantiate(wasm, { host });
    module.exports = instance.exports as unknown as Exports;
    return module;
  }

  /** Runs one export with its byte strings. Gives what it returned, and the values that it gave. */
  call<T>(inputs: Uint8Array[], run: (exports: Exports) => T): [T, Value[]] {
    [this.#inputs, this.#taken, this.#outputs, this.#hasFailed] = [inputs, 0, [], false];
    const returned = run(this.exports);
    this.#inputs = [];
    if (this.#hasFailed) {
      throw new PetrelError(...(this.#outputs as [kind: ErrorKind, message: string, newest?: string]));
    }
    return [returned, this.#outputs];
  }
}
