// What the page says of each file and each verdict, for someone who knows nothing of Petrel.

import type { PetrelError } from "../src/error.js";
import { refusalOf } from "../src/facts.js";
import type { Approval, KeyFacts, Refusal } from "../src/facts.js";
import type { Signer } from "../src/types.js";
import type { Item } from "./files.js";

export interface Outcome {
  state: "valid" | "refused" | "unchecked";
  /** What was found. */
  finding: string;
  nextStep: string;
  /** The library's own message. */
  cause?: string;
  /** A signed name that the person may confirm, and the words of that choice. */
  offer?: { name: string; label: string };
  /** For each signer, terms and their values. */
  statements?: [string, string][][];
}

/** A key file or a trust file, with its name. */
export type Trusted = KeyFacts & { name: string };

/** What a verdict is about. */
export interface Context {
  download: string;
  signature: string;
  trusted: Trusted[];
  purpose: string;
}

export const HEADINGS = { valid: "Valid", refused: "Refused", unchecked: "Could not check" };

const NEEDED = {
  download: "the file that you downloaded",
  signature: "its signature (a .pqsig or .manifest file, usually next to the download)",
  key: "the publisher's key (a .trust or .pub file, from the publisher's own site)",
};
const FETCH_AGAIN = "Do not use the file. Download it and its signature again. If they are still refused, tell the publisher.";

/** A file's own name could reorder or hide the words around it. */
export const shown = (name: string): string => name.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (it) => `\\u{${it.codePointAt(0)!.toString(16)}}`);
/** A name cannot close these quotes, and so cannot pass for the page's own words. */
const quoted = (name: string) => `“${shown(name).replace(/[“”]/g, '"')}”`;
const listed = (parts: string[], type: Intl.ListFormatType = "conjunction") => new Intl.ListFormat("en", { type }).format(parts);
const counted = (count: bigint | number, noun: string) => `${count} ${noun}${Number(count) === 1 ? "" : "s"}`;

function dated(seconds: bigint): string {
  const date = new Date(Number(seconds) * 1000);
  return Number.isNaN(date.getTime()) ? `${seconds} seconds after 1970` : date.toISOString().replace(/T(..:..).*/, " $1 UTC");
}

function aged(seconds: bigint): string {
  const units = [[86400n, "day"], [3600n, "hour"], [60n, "minute"], [1n, "second"]] as const;
  const [length, unit] = units.find(([length]) => seconds % length === 0n)!;
  return counted(seconds / length, unit);
}

/** The role of a listed file, and what else is worth knowing of it. */
export function labelOf({ role, kind, facts }: Item): [string, string] {
  if (role === "download") return ["Download", ""];
  if (role === "signature") return ["Signature", kind === "manifest" ? "a signed list of files" : ""];
  if (role === "secret") return ["Secret key", "not used here"];
  if (role === "unreadable") return [kind === "folder" ? "Folder" : "Unreadable", "cannot be checked"];
  if (!facts) return ["Key", "cannot be used"];
  if (!facts.project) return ["Key", facts.keys.length === 1 ? `fingerprint ${facts.keys[0].fingerprint}` : counted(facts.keys.length, "key")];
  const owners = facts.keys.filter(({ status }) => status === "active").map(({ owner }) => owner);
  return ["Key", `trust file of ${quoted(facts.project)}: needs ${facts.threshold} of ${owners.join(", ")}`];
}

const unchecked = (finding: string, nextStep: string, cause?: string): Outcome => ({
  state: "unchecked",
  finding: `${finding} This does not show whether the download is good or bad.`,
  nextStep,
  cause,
});

export const CANCELLED = unchecked("You cancelled the check.", "Press Check to start again.");

export function missing(roles: (keyof typeof NEEDED)[]): Outcome {
  const finding = `The ${listed(roles)} ${roles.length > 1 ? "are" : "is"} missing.`;
  return unchecked(finding, `Add ${listed(roles.map((role) => NEEDED[role]))}, and press Check.`);
}

export const several = (role: string, names: string[]): Outcome =>
  unchecked(`This page takes one ${role} at a time, and has ${listed(names.map(quoted))}.`, "Remove all but one of them, and press Check.");

export const folder = (name: string): Outcome =>
  unchecked(`${quoted(name)} is a folder.`, "Remove it, add the file itself as you downloaded it, and press Check.");

export const unreadable = (name: string): Outcome =>
  unchecked(
    `${quoted(name)} could not be read. It may have been changed, moved or deleted since you added it, or it may be a folder.`,
    "Make sure that the whole file is there, add it again, and press Check.",
  );

export const secret = (name: string): Outcome =>
  unchecked(`${quoted(name)} is a secret key, which is only for signing.`, `Remove it, and show it to nobody. A check needs ${NEEDED.key}.`);

export const disguisedKey = (name: string): Outcome =>
  unchecked(
    `${quoted(name)} holds a key, although it is not named like one, and you gave another key too.`,
    "Keep only the key that came from a source that you trust, and press Check.",
  );

export const unusable = (role: "key" | "signature", name: string, error: Error): Outcome =>
  unchecked(
    `${quoted(name)} is not a ${role} that this page can use.`,
    `Remove it, get the ${role} again, and add that. If it fails again, try a newer copy of this page, or tell the publisher.`,
    error.message,
  );

export const failed = (error: Error): Outcome =>
  unchecked("The check could not run.", "Look at anything that you changed under More rules, or reload this page and try again.", error.message);

const keyOf = ({ trusted }: Context, fingerprint: string) =>
  trusted.flatMap(({ name, keys }) => keys.map((key) => ({ ...key, file: name }))).find((key) => key.fingerprint === fingerprint);

/** A key's owner, or else its file, as the command names it. */
function nameOf(context: Context, fingerprint: string): string {
  const key = keyOf(context, fingerprint);
  return key?.owner || shown(key?.file ?? "");
}

function statementOf(context: Context, signer: Signer, isOfList: boolean): [string, string][] {
  const remark = keyOf(context, signer.fingerprint)?.status === "retired" ? " (retired)" : "";
  const terms: [string, string][] = [
    ["Signed by", nameOf(context, signer.fingerprint) + remark],
    ["Dated", dated(signer.time)],
    ["Project", signer.project ?? ""],
    [isOfList ? "List" : "Name", signer.name],
    ["Purpose", signer.purpose],
    ["Counter", String(signer.counter)],
    ["Comment", signer.comment],
    ["Scheme", signer.scheme],
    ["Fingerprint", signer.fingerprint],
  ];
  return terms.filter(([, value]) => value);
}

const underName = (name: string) => (name ? `as ${quoted(name)}` : "with no name");

export function valid(context: Context, { signers, paths }: Approval, confirmedName?: string): Outcome {
  const who = listed(signers.map(({ fingerprint }) => nameOf(context, fingerprint)));
  const [{ project }] = context.trusted;
  const how = confirmedName === undefined ? "" : ` ${underName(confirmedName)}`;
  return {
    state: "valid",
    finding: `${quoted(context.download)} is exactly what ${who}${project && `, of the project ${quoted(project)},`} signed${how}.`,
    nextStep: `You can use the file, provided that ${listed(context.trusted.map(({ name }) => quoted(name)))} really is the publisher's.`,
    statements: signers.map((signer) => statementOf(context, signer, paths.length > 0)),
  };
}

/** A button makes a refusal easy to wave through, so another version's name gets none. */
export function renamed({ download }: Context, error: PetrelError, name: string): Outcome {
  const finding = `This file was signed ${underName(name)}, but yours is called ${quoted(download)}.`;
  const refusal = { state: "refused", finding, cause: error.message } as const;
  if (!name) {
    const nextStep = "It could be any file that the publisher has signed with no name. Confirm it below only if the publisher says to expect that.";
    return { ...refusal, nextStep, offer: { name, label: "A file with no name is what I want" } };
  }
  if (download.replace(/ ?\(\d+\)(?=\.|$)/, "") === name.split("/").at(-1)) {
    const nextStep = `Your browser has probably added the number. If ${quoted(name)} is what you asked for, confirm that below.`;
    return { ...refusal, nextStep, offer: { name, label: `${quoted(name)} is the file that I want` } };
  }
  const nextStep =
    `Do not use it as ${quoted(download)}: someone may have given another file or an older version that name. ` +
    "Download it again. If you renamed it yourself, give it its name back, and check again.";
  return { ...refusal, nextStep };
}

function tooFewSigners(context: Context, { named, signers, threshold }: Refusal): [string, string] {
  const who = [...new Set(named.filter((key) => keyOf(context, key)).map((key) => nameOf(context, key)))];
  const others = context.trusted.flatMap(({ keys }) => keys).filter((key) => key.status === "active" && !named.includes(key.fingerprint));
  const rest = others.length > 0 ? ` Others who may sign: ${others.map((key) => nameOf(context, key.fingerprint)).join(", ")}.` : "";
  return [
    `It has ${signers} of the ${threshold} signatures that it needs, from ${listed(who)}.${rest}`,
    "Do not use the file yet. Download the signature again later, or ask the publisher for the missing signatures.",
  ];
}

/** The finding and the next step for a broken rule. */
function explained(context: Context, refusal: Refusal): [string, string] | undefined {
  const [{ project, minCounter, maxAge }] = context.trusted;
  const who = nameOf(context, refusal.atFault);
  const keys = listed(context.trusted.map(({ name }) => quoted(name)), "disjunction");
  // Each rule that reads this comes with a statement whose signature is valid.
  const signed = refusal.signed!;
  switch (refusal.rule) {
    case "UnknownSigner":
      return [
        `It was not signed by the key that you gave, ${keys}.`,
        "Do not use the file. If you gave the wrong key or an old one, get the right one from the publisher's own site, and check again. " +
          "Never take a key that came with the download to make it pass: whoever changed the file could have put it there.",
      ];
    case "TooFewSigners":
      return tooFewSigners(context, refusal);
    case "InvalidSignature":
      return [`The signature claims to be by ${who}, but it is not.`, FETCH_AGAIN];
    case "KeyRevoked":
      return [
        `It names the key of ${who}, which the project has revoked, as it would a stolen one. Too few other keys signed it.`,
        "Do not use the file. Get a release that the project's present keys have signed.",
      ];
    case "KeyRetired":
      return [
        `It was signed by ${who}, whose key the project has retired, and too few other keys signed it.`,
        "Do not use the file. Get a current release. Only if you need an old one on purpose, count retired keys under More rules.",
      ];
    case "WrongSubject":
      return [`${who} signed another kind of thing than this: a folder's signature does not fit a file, nor the reverse.`, FETCH_AGAIN];
    case "WrongProject":
      return [
        `${who} signed it for another project, ${quoted(signed.project ?? "")}, not for ${quoted(project)}.`,
        `Do not use it as a file of ${quoted(project)}. If you meant the other project, check it with that project's trust file.`,
      ];
    case "NoProject":
      return [`${who} signed it without naming a project, so it may not belong to ${quoted(project)}.`, FETCH_AGAIN];
    case "WrongPurpose":
      return [
        `${who} signed it for the purpose ${quoted(signed.purpose)}, not ${quoted(context.purpose)}.`,
        "Do not use the file, unless the publisher's instructions name that purpose. Then enter it under More rules, and check again.",
      ];
    case "PurposeNotAllowed":
      return [`The project does not let ${who} sign for the purpose ${quoted(signed.purpose)}.`, FETCH_AGAIN];
    case "WrongName":
      return [`${who} signed it ${underName(signed.name)}, but yours is called ${quoted(context.download)}.`, FETCH_AGAIN];
    case "CounterTooLow":
      return [
        `The project has withdrawn this release: ${who} signed it as number ${signed.counter}, and the lowest that counts is ${minCounter}.`,
        "Do not use the file. Download a current release.",
      ];
    case "Stale":
      return [
        `${who} signed it on ${dated(signed.time)}, and the project's signatures count for only ${aged(maxAge)}.`,
        "Do not use the file. Check this device's date, and download a current release, from another site if there is one.",
      ];
    case "PostDated":
      return [`${who} dated it ${dated(signed.time)}, which is in the future.`, "Do not use the file yet. Correct this device's date, and check again."];
    case "ContentChanged":
      return [`The download or ${quoted(context.signature)} is not what ${who} signed. It is damaged or changed, or from another release.`, FETCH_AGAIN];
  }
}

/** The verdict for `error`. If the name was wrong too, the command reports that `first`. */
export function refused(context: Context, error: PetrelError, first = error): Outcome {
  const refusal = refusalOf(error);
  const [download, signature] = [context.download, context.signature].map(quoted);
  const as = ([finding, nextStep]: [string, string]): Outcome => ({ state: "refused", finding, nextStep, cause: first.message });
  const lacksSigners = ["UnknownSigner", "TooFewSigners"].includes(error.kind);
  if ((lacksSigners && refusal?.newerStatements) || refusal?.rule === "DigestUnavailable") {
    return unchecked(`${signature} may need a newer version of this page.`, "Do not use the file yet. Check it with a newer copy of this page.", error.message);
  }
  switch (error.kind) {
    case "Malformed":
    case "UnknownScheme":
      return unusable("signature", context.signature, error);
    case "Argument":
      return unchecked("The keys or the rules cannot be used as they are.", "Keep either one trust file or only .pub files, and look at More rules.", error.message);
    case "TrustExpired":
      return unchecked(`The trust file expired on ${dated(context.trusted[0].expires)}.`, `Check this device's date. If it is right, get the project's newest trust file from a source that you trust, and check again.`, error.message);
  }
  if (first !== error && error.kind === "ContentChanged") {
    return as([`${signature} is not for ${download}: neither its name nor its content is what was signed.`, FETCH_AGAIN]);
  }
  if (refusal) return as(explained(context, refusal) ?? [`${download} does not pass.`, FETCH_AGAIN]);
  return as([`${download} is not the file that was signed. It is damaged or changed, or from another release.`, FETCH_AGAIN]);
}
