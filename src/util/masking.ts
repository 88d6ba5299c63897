/** Hides the secrets of URLs in all that weir shows or exports. */
import { hash } from 'node:crypto';
import { percentDecoded } from './percent-decode.js';
import { isSecretName } from './secret-names.js';
import { canonicalUrl } from './urls.js';

export const MASK = '***';

/** Greedy up to the last "@" before the path, because passwords hold that sign too. */
const USER_INFO = /(?<=:\/\/)[^\s/?#]*@/g;
/** A parameter up to its value. In a URL within a URL, as after `?next=`, the signs are escaped once or twice. */
const PARAMETER = /([?&;#]|%(?:25)?(?:3F|26))((?:[^\s=&?#;%/"<>]|%(?!(?:25)?(?:3[DF]|26))){1,200})(=|%(?:25)?3D)/gi;
const VALUE_ENDS: Readonly<Record<string, RegExp>> = {
  ';': /[\s"<>&#?;]|$/g,
  '=': /[\s"<>&#]|$/g,
  '%3D': /[\s"<>&#]|%2[36]|$/g,
  '%253D': /[\s"<>&#]|%(?:25)?2[36]|$/g,
};
/** What a sentence or a shell's quoting puts after a URL. */
const PUNCTUATION = /['),.:]{1,3}$/;
/** `sid` names a story or a shop as often as a session. */
const SESSION_ID = /^sid=\w{16}/i;
/** A shorter `-a` value could be an ordinary word. */
const SHORTEST_KNOWN_VALUE = 8;
const LONGEST_KNOWN_VALUE = 4096;
const TAG_LENGTH = 11;
const TAGGED_MASK = /^\*{3}[\w-]{11}$/;
const WORD = /[^\s/?#&="'<>]{8,}/g;

/** Digests of the secrets that no name gives away: `name=value` for a form's password, `=value` for an `-a` value. */
const known: Set<string> = new Set();
/** The password fields that this thread has put into URLs, as they are spelt there, with their digests. */
const submitted: Map<string, string> = new Map();

function decoded(text: string, times: number = 1): string {
  return times === 0 ? text : decoded(percentDecoded(text).toString('latin1'), times - 1);
}

/** A space may come back as "+" or "%20", and a final "." may be the sentence's. */
function secretDigest(name: string, value: string): string {
  return hash('sha256', `${name}=${value.replace(PUNCTUATION, '')}`.replaceAll('+', ' '), 'base64url').slice(0, 22);
}

/** From now on this thread masks these secrets, which another thread or an earlier run has met. */
export function addSecrets(digests: Iterable<string>): void {
  for (const digest of digests) known.add(digest);
}

/** For a process that runs one command after another. */
export function forgetSecrets(): void {
  known.clear();
  submitted.clear();
}

/** What a run keeps of a secret `-a` value. A short one has no digest. */
export function digestSecretValue(value: string): string | undefined {
  return value.length < SHORTEST_KNOWN_VALUE ? undefined : secretDigest('', Buffer.from(value).toString('latin1'));
}

/** Masks a secret `-a` value wherever it is a parameter's value or a segment of a path. Gives its digest, if any. */
export function addSecretValue(value: string): string[] {
  const digest = digestSecretValue(value);
  const digests = digest === undefined ? [] : [digest];
  addSecrets(digests);
  return digests;
}

/** Masks a form's password field, given as `name=value` in the spelling of a URL. */
export function addPasswordField(field: string): void {
  const [name, value] = field.split('=').map((part) => decoded(part));
  const digest = secretDigest(name, value);
  submitted.set(field, digest);
  known.add(digest);
}

/** The digests of the password fields in a URL, for the process that will show it. */
export function findPasswordFields(url: string): string[] | undefined {
  if (submitted.size === 0) return undefined;
  const digests = url.split(/[?&#]/).flatMap((field) => submitted.get(field) ?? []);
  return digests.length === 0 ? undefined : digests;
}

/** Whether a URL has a secret that a person may have chosen, so that even a hash of the URL could give it away. */
export function hasPassword(url: string): boolean {
  return url.split(/[?&;]/).some((field) => {
    const [name, value] = field.split('=').map((part) => decoded(part));
    return value !== undefined && (/pass|pw|pin|otp/i.test(name) || known.has(secretDigest(name, value)));
  });
}

function isKnown(name: string, value: string): boolean {
  return known.has(secretDigest(name, value)) || known.has(secretDigest('', value));
}

/** For a value that ends its URL. Where the text is more than that URL, the last sign may not be the value's. */
function masked(value: string, isProse: boolean): string {
  return MASK + ((isProse && /[')]?[,.:]?$/.exec(value.slice(-2))?.[0]) || '');
}

function maskParameters(text: string, isProse: boolean): string {
  let result = '';
  let copied = 0;
  // A value may hold more parameters, which end where it does, so each end is looked for once.
  const ends = new Map<RegExp, number>();
  for (const { 0: lead, 1: sign, 2: written, 3: equals, index } of text.matchAll(PARAMETER)) {
    if (index < copied) continue;
    const start = index + lead.length;
    const valueEnd = VALUE_ENDS[sign === ';' && equals === '=' ? sign : equals.toUpperCase()];
    let end = ends.get(valueEnd) ?? 0;
    if (end < start) {
      valueEnd.lastIndex = start;
      ends.set(valueEnd, (end = valueEnd.exec(text)?.index ?? text.length));
    }
    const escapes = (equals.length + 1) / 2;
    const [name, value] = [decoded(written, escapes), text.slice(start, end)];
    const mayBeKnown = known.size > 0 && value.length <= LONGEST_KNOWN_VALUE;
    const hides =
      isSecretName(name) ||
      SESSION_ID.test(`${name}=${value.slice(0, 16)}`) ||
      (mayBeKnown && isKnown(name, decoded(value, escapes)));
    if (!hides || value === '' || TAGGED_MASK.test(value)) continue;
    result += text.slice(copied, start) + masked(value, isProse && !/[&#%;?]/.test(text.charAt(end)));
    copied = end;
  }
  return result + text.slice(copied);
}

/** Takes the user name and password out of every URL in a text. */
export function stripUserInfo(text: string): string {
  return text.includes('@') ? text.replaceAll(USER_INFO, '') : text;
}

/** The text with no user name or password in its URLs, and with `***` for each value of theirs that is a secret. */
export function maskSecrets(text: string): string {
  const bare = stripUserInfo(text);
  const isProse = /\s/.test(bare);
  const result = /=|%(?:25)?3D/i.test(bare) ? maskParameters(bare, isProse) : bare;
  if (known.size === 0) return result;
  return result.replaceAll(WORD, (word) => (known.has(secretDigest('', decoded(word))) ? masked(word, isProse) : word));
}

/** For URLs that differ only in what is masked: each `***` is followed by a hash of the whole URL. */
export function maskWithTag(url: string): string {
  const tag = hash('sha256', canonicalUrl(stripUserInfo(url)), 'base64url').slice(0, TAG_LENGTH);
  return maskSecrets(url).replaceAll(MASK, MASK + tag);
}

/** A copy of plain data, with each of its strings masked. */
export function maskStrings<Value>(value: Value): Value {
  if (typeof value === 'string') return maskSecrets(value) as Value;
  if (Array.isArray(value)) return value.map(maskStrings) as Value;
  if (typeof value !== 'object' || value === null || 'toJSON' in value) return value;
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, maskStrings(each)])) as Value;
}

/** Whether an `-a` value is a secret as a whole: by its name, or as `token=...`, a header or JSON that holds one. */
export function isSecretArgument(name: string, value: string): boolean {
  if (isSecretName(name) || stripUserInfo(value) !== value) return true;
  if (/^https?:|^\//i.test(value)) return false;
  return Array.from(value.matchAll(/(?<![\w-])([\w-]+)"?[:=]/g)).some(([, field]) => isSecretName(field));
}

export function maskArguments(args: Readonly<Record<string, string>>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(args).map(([name, value]) => [name, isSecretArgument(name, value) ? MASK : maskSecrets(value)]),
  );
}
