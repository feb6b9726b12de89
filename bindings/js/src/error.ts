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
