// Reads what the module has found. wasm/facts.rs gives it, in the same order.

import type { PetrelError } from "./error.js";
import { details } from "./module.js";
import type { Value } from "./module.js";
import type { Signer, Verdict } from "./types.js";

const fieldsOf = (text: Value): string[] => (text ? (text as string).split("\t") : []);

/** A verdict, with the paths under which a manifest lists the content. */
export interface Approval extends Verdict {
  paths: string[];
}

/** A trust file's rules and keys, or plain keys with an empty `project`. A time of 0 is none. */
export interface KeyFacts {
  project: string;
  threshold: bigint;
  minCounter: bigint;
  maxAge: bigint;
  expires: bigint;
  keys: { fingerprint: string; owner: string; status: "active" | "retired" | "revoked" }[];
}

/** Why a policy refused the statements. */
export interface Refusal {
  /** The name of one of the library's `Rule`s. */
  rule: string;
  signers: bigint;
  threshold: bigint;
  newerStatements: bigint;
  /** The fingerprint that each statement names, truly or not. */
  named: string[];
  /** The fingerprint in the statement at fault, if one is. */
  atFault: string;
  /** That statement, if its signature is valid. */
  signed?: Signer;
}

function signersOf(values: Value[]): Signer[] {
  const signers: Signer[] = [];
  for (let index = 0; index < values.length; index += 3) {
    const [owner, scheme, fingerprint, project, name, purpose, comment] = fieldsOf(values[index]);
    const [counter, time] = values.slice(index + 1, index + 3) as bigint[];
    const signer: Signer = { scheme, fingerprint, name, purpose, comment, counter, time };
    if (owner) signer.owner = owner;
    if (project) signer.project = project;
    signers.push(signer);
  }
  return signers;
}

export function approvalOf([counter, paths, ...signers]: Value[]): Approval {
  return { counter: counter as bigint, paths: fieldsOf(paths), signers: signersOf(signers) };
}

export function keyFactsOf([project, threshold, minCounter, maxAge, expires, ...rest]: Value[]): KeyFacts {
  const keys = rest.map(fieldsOf).map(([fingerprint, owner, status]) => ({ fingerprint, owner, status }));
  return { project, threshold, minCounter, maxAge, expires, keys } as KeyFacts;
}

/** The facts behind an error of a check, unless it arose before or after the statements were judged. */
export function refusalOf(error: PetrelError): Refusal | undefined {
  const [rule, signers, threshold, newerStatements, named, atFault, ...rest] = details.get(error) ?? [];
  if (!rule) return undefined;
  return { rule, signers, threshold, newerStatements, named: fieldsOf(named), atFault, signed: signersOf(rest)[0] } as Refusal;
}
