// JavaScript's arguments in the module's terms.

import type { Bytes } from "./types.js";

/** The command's limit on a key, trust or signature file. It holds for a manifest too. */
export const LARGEST_FILE = 32 << 20;
export const LARGEST_NUMBER = 2n ** 64n - 1n;

const BYTE_ORDER_MARKS = Object.entries({ "utf-16le": [0xff, 0xfe], "utf-16be": [0xfe, 0xff], "utf-8": [0xef, 0xbb, 0xbf] });

const encoder = new TextEncoder();

/** The name of a built-in class. Unlike `instanceof`, it serves for a value from another frame or from Jest. */
export const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice("[object ".length, -1);

export function isBytes(value: unknown): value is Bytes {
  return typeof value === "string" || ArrayBuffer.isView(value) || tagOf(value) === "ArrayBuffer";
}

export function toBytes(value: unknown, role: string): Uint8Array {
  if (!isBytes(value)) throw new TypeError(`${role} must be a string or bytes`);
  if (typeof value === "string") return encoder.encode(value);
  if (!ArrayBuffer.isView(value)) return new Uint8Array(value);
  return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
}

export function toBounded(value: unknown, role: string): Uint8Array {
  const bytes = toBytes(value, role);
  if (bytes.length > LARGEST_FILE) throw new RangeError(`${role} is over the limit of 32 MiB`);
  return bytes;
}

/** One of Petrel's files. Text with a byte order mark becomes UTF-8, and keeps the mark for the module to drop. */
export function toFile(value: unknown, role: string): Uint8Array {
  const bytes = toBounded(value, role);
  const marked = BYTE_ORDER_MARKS.find(([, mark]) => mark.every((byte, index) => bytes[index] === byte));
  return marked ? encoder.encode(new TextDecoder(marked[0], { ignoreBOM: true }).decode(bytes)) : bytes;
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
