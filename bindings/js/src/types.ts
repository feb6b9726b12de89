// What callers pass and get. It names no type of the DOM or of Node, since a caller may have neither.

/** Bytes, or text as UTF-8. */
export type Bytes = string | ArrayBuffer | ArrayBufferView;

/** A `ReadableStream` of bytes. */
export interface WebStream {
  getReader(): unknown;
  cancel(): Promise<void>;
}

/** What was signed: bytes, a `Blob` or a `File`, or a stream of any length. */
export type Data = Bytes | { readonly size: number; stream(): WebStream } | WebStream | AsyncIterable<Uint8Array>;

/** Public key files, which may each hold several keys, or one trust file. */
export type Keys = Bytes | PreparedKeys | readonly (Bytes | PreparedKeys)[];

/** Whom to trust, and what to require. A trust file's own rules hold too. */
export interface Options {
  keys: Keys;
  /**
   * The name that it must have been signed under, or its path in a manifest. The default is a `File`'s own name, and no
   * name for other data.
   */
  name?: Bytes;
  /** Accepts any signed name, and so any file that the keys have signed. */
  anyName?: boolean;
  /** Counts a retired key up to its last counter, to check an old release. */
  allowRetired?: boolean;
  /** The default is `file`. */
  purpose?: string;
  minCounter?: number | bigint;
  /** How many distinct keys must have signed. The default is 1. */
  threshold?: number;
  /** The most seconds since it was signed. */
  maxAge?: number;
  /** The time as of which ages and expiry are judged. The default is now. */
  at?: Date;
  /** Hears how many bytes of a long input have been hashed. */
  onProgress?: (bytes: number) => void;
}

/** One statement that counted. In its texts, what could mislead a reader is escaped. */
export interface Signer {
  /** Only a trust file names one. */
  owner?: string;
  scheme: string;
  fingerprint: string;
  /** The project that it was signed for, if it names one. */
  project?: string;
  /** In a manifest's statement, this is the name of the whole directory. */
  name: string;
  purpose: string;
  comment: string;
  counter: bigint;
  /** The signer's own claim, in seconds since 1970 UTC. */
  time: bigint;
}

export interface Verdict {
  /** The agreed counter, to keep as the next `minCounter`: the highest that a threshold of signers have reached. */
  counter: bigint;
  signers: Signer[];
}

/** Keys that have been checked and prepared by `prepareKeys`. */
export interface PreparedKeys {
  readonly [Symbol.toStringTag]: "PreparedKeys";
}
