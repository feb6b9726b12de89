// JavaScript's arguments in the module's terms.

/** Bytes, or text as UTF-8. */
export type Bytes = string | ArrayBuffer | ArrayBufferView;

/** What was signed: in memory, or as a stream of any length. */
export type Data = Bytes | Blob | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array>;

/** The module's memory never shrinks, so content enters it in pieces of at most this size. */
export const PIECE_BYTES = 1 << 18;
/** The command's limit on a key, trust or signature file. */
const LARGEST_FILE = 32 << 20;
export const LARGEST_NUMBER = 2n ** 64n - 1n;

const encoder = new TextEncoder();

export function isBytes(value: unknown): value is Bytes {
  return typeof value === "string" || value instanceof ArrayBuffer || ArrayBuffer.isView(value);
}

export function toBytes(value: unknown, role: string): Uint8Array {
  if (!isBytes(value)) throw new TypeError(`${role} must be a string or bytes`);
  if (typeof value === "string") return encoder.encode(value);
  if (!ArrayBuffer.isView(value)) return new Uint8Array(value);
  return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
}

export function toFile(value: unknown, role: string): Uint8Array {
  const bytes = toBytes(value, role);
  if (bytes.length > LARGEST_FILE) throw new RangeError(`${role} is over the limit of 32 MiB`);
  return bytes;
}

/** WebAssembly would wrap a number that is out of range, and so loosen a rule. */
export function toNumber(value: unknown, role: string, least = 0n, most = LARGEST_NUMBER): bigint {
  const isWhole = typeof value === "bigint" || Number.isSafeInteger(value);
  const number = isWhole ? BigInt(value as number | bigint) : -1n;
  if (number < least || number > most) throw new RangeError(`${role} must be a whole number from ${least} to ${most}`);
  return number;
}

/** The text "false" would otherwise count as true, and so loosen a rule. */
export function toFlag(value: unknown, role: string): boolean {
  if (value !== undefined && typeof value !== "boolean") throw new TypeError(`${role} must be true or false`);
  return value === true;
}

function ignore(): void {}

/** Takes charge of `data` if it is a stream, and gives the function that closes it. */
export function adopt(data: Data): () => void {
  if (data instanceof ReadableStream) return () => void data.cancel().catch(ignore);
  // A Node stream that fails with no listener ends the process. Reading it later throws its error.
  const stream = data as { on?: (event: string, listener: () => void) => void; destroy?: () => void } | undefined;
  stream?.on?.("error", ignore);
  return () => stream?.destroy?.();
}

async function* chunksOf(data: Data): AsyncGenerator<unknown> {
  if (isBytes(data)) return yield toBytes(data, "the data");
  const stream = data instanceof Blob ? data.stream() : data;
  if (!(Symbol.asyncIterator in Object(stream) || stream instanceof ReadableStream)) {
    throw new TypeError("the data must be a string, bytes, a Blob or a stream");
  }
  if (!(stream instanceof ReadableStream)) return yield* stream;
  // Safari's streams cannot be iterated.
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    // This is not awaited, since one branch of a teed stream waits for the other.
    reader.cancel().catch(ignore);
  }
}

export async function* piecesOf(data: Data): AsyncGenerator<Uint8Array> {
  for await (const chunk of chunksOf(data)) {
    // Decoding has changed the bytes of a binary file, which would look like tampering.
    if (typeof chunk === "string") throw new TypeError("a stream must give bytes; open it with no encoding");
    const bytes = toBytes(chunk, "each chunk of the data");
    for (let start = 0; start < bytes.length; start += PIECE_BYTES) yield bytes.subarray(start, start + PIECE_BYTES);
  }
}
