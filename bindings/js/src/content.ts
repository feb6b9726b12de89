// Reads the signed content, in whichever form the caller has it.

import { isBytes, tagOf, toBytes } from "./arguments.js";
import type { Data } from "./types.js";

/** The module's memory never shrinks, so content enters it in pieces of at most this size. */
export const PIECE_BYTES = 1 << 18;

const isWebStream = (data: unknown): data is ReadableStream => tagOf(data) === "ReadableStream";

function ignore(): void {}

/** A `File` has a name, and other data has none. */
export const ownNameOf = (data: Data): string => (tagOf(data) === "File" ? (data as File).name : "");

/** Takes charge of `data` if it is a stream, and gives the function that closes it. */
export function adopt(data: Data): () => void {
  if (isWebStream(data)) return () => void data.cancel().catch(ignore);
  // A Node stream that fails with no listener ends the process. Reading it later throws its error.
  const stream = data as { on?: (event: string, listener: () => void) => void; destroy?: () => void } | undefined;
  stream?.on?.("error", ignore);
  return () => stream?.destroy?.();
}

async function* chunksOf(data: Data): AsyncGenerator<unknown> {
  if (isBytes(data)) return yield toBytes(data, "the data");
  // Slices would miss what follows: Node 20 gives the `size` of a file's Blob modulo 2^32.
  const stream = ["Blob", "File"].includes(tagOf(data)) ? (data as Blob).stream() : data;
  if (!isWebStream(stream)) {
    if (Symbol.asyncIterator in Object(stream)) return yield* stream as AsyncIterable<unknown>;
    throw new TypeError("the data must be a string, bytes, a Blob or a stream");
  }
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
