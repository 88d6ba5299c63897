/** A callback's items and requests as a snapshot has them. Taking and checking describe them alike. */
import { hash } from 'node:crypto';
import { withoutFields } from '../../crawler/model/item-fields.js';
import type { QueuedRequest } from '../../crawler/model/queued-request.js';
import { isRecord } from '../../document/page/arguments.js';
import type { Page } from '../../document/page/page.js';
import { MASK, maskSecrets } from '../../util/masking.js';
import { isCredentialHeader, isHarmlessHeader, isSecretName } from '../../util/secret-names.js';
import type { CallResult } from '../repair/recording/call.js';
import { mapStrings, OUTPUT_LISTS, saveData, type SnapshotOutput } from './format.js';
import { maskFills } from './input.js';
import { isPasswordName, parseRequestBody } from './secrets/finder.js';
import { ANY_SECRET, type Secrets } from './secrets/secrets.js';

/** Enough to notice a change, and too few to confirm a guess at the value. */
const DIGEST_DIGITS = 4;

/** The names of the page's password fields, whatever they are called. */
export function listPasswordFields(page: Page | undefined): string[] {
  return page === undefined || !/type\s*=\s*["']?password/i.test(page.source)
    ? []
    : page.getAll('input[type=password i]::attr(name)');
}

function hasField(value: unknown, isWanted: (name: string) => boolean): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(([name, each]) => isWanted(name) || hasField(each, isWanted));
}

class RequestDescriber {
  constructor(
    private readonly result: CallResult,
    private readonly secrets: Secrets | undefined,
  ) {}

  describe(request: QueuedRequest): object {
    const { url, method, callback, onError, priority, acceptStatuses, idempotent, refetch, session, timeoutMs } =
      request;
    const headers = Object.entries(request.headers).map(
      ([name, value]) => [name, this.describeHeader(name, value)] as const,
    );
    return {
      url,
      callback,
      onError,
      data: saveData(request.data),
      method: method === 'GET' ? undefined : method,
      headers: headers.length === 0 ? undefined : Object.fromEntries(headers),
      body: request.body === null ? undefined : this.describeBody(request, request.body),
      priority,
      acceptStatuses,
      idempotent,
      refetch,
      session,
      timeoutMs,
      render: maskFills(request.render),
    };
  }

  private describeHeader(name: string, value: string): string {
    if (isCredentialHeader(name, value)) return MASK;
    // A multipart body's boundary is random.
    if (name === 'content-type') return value.replace(/;\s*boundary=.*/i, '');
    return isHarmlessHeader(name) || name === 'referer' || name === 'origin' ? value : this.describeSent(value);
  }

  private describeBody(request: QueuedRequest, body: string | Uint8Array): unknown {
    const fields = parseRequestBody(request);
    if (fields === undefined) return this.describeSent(Buffer.from(body).toString('latin1'));
    const passwords = listPasswordFields(this.result.page);
    // The user name of a login is as private as its password, and as likely to differ between machines.
    return this.describeField(
      fields,
      hasField(fields, (name) => isPasswordName(name) || passwords.includes(name)),
    );
  }

  private describeField(value: unknown, isSecret: boolean): unknown {
    if (Array.isArray(value)) return value.map((each) => this.describeField(each, isSecret));
    if (isRecord(value))
      return Object.fromEntries(
        Object.entries(value).map(([name, each]) => [name, this.describeField(each, isSecret || isSecretName(name))]),
      );
    if (isSecret) return MASK;
    return typeof value === 'string' || typeof value === 'bigint' ? this.describeSent(String(value)) : value;
  }

  /** What the spider sends may be a secret under any name. It is shown if it is a small number, or in the snapshot anyway. */
  private describeSent(value: string): string {
    if (this.secrets !== undefined && this.secrets.conceal(value) !== value) return ANY_SECRET;
    const { page, request } = this.result;
    const isShown = /^\d{0,5}$/.test(value) || [page?.source, request.data].some((text) => text?.includes(value));
    return isShown ? value : `${MASK} ${hash('sha256', value).slice(0, DIGEST_DIGITS)}`;
  }
}

/** With `secrets`, each of them gives way to `ANY_SECRET`. */
export function describeOutput(result: CallResult, secrets?: Secrets): SnapshotOutput {
  const { items, invalid = [], requests } = result.output;
  const describer = new RequestDescriber(result, secrets);
  const hide = (text: string): string => secrets?.conceal(maskSecrets(text)) ?? maskSecrets(text);
  const read = (json: string): unknown => mapStrings(JSON.parse(json) as unknown, hide);
  return {
    items: items.map(read),
    invalid: invalid.map(({ item }) => read(item)),
    requests: requests.map((request) => read(JSON.stringify(describer.describe(request)))),
  };
}

/** The spider's `diffIgnore` names fields of items, and of the callback data that carries them there. */
export function leaveOut(
  output: SnapshotOutput,
  diffIgnore: readonly string[],
  varying: readonly string[],
): SnapshotOutput {
  const { items, invalid, requests } = output;
  const ignored = diffIgnore.flatMap((name) => [`items.${name}`, `invalid.${name}`, `requests.data.${name}`]);
  return withoutFields({ items, invalid, requests }, [...ignored, ...varying]) as SnapshotOutput;
}

function* listUnequal(a: unknown, b: unknown, path: string): Iterable<string> {
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length)
    for (const [index, each] of a.entries()) yield* listUnequal(each, b[index], path);
  else if (isRecord(a) && isRecord(b))
    for (const name of Object.keys({ ...a, ...b })) yield* listUnequal(a[name], b[name], `${path}.${name}`);
  else if (JSON.stringify(a) !== JSON.stringify(b)) yield path;
}

/** The fields in which two runs on the same page differ. A list's own name means that its length does. */
export function findVarying(a: SnapshotOutput, b: SnapshotOutput): string[] {
  return [...new Set(OUTPUT_LISTS.flatMap((list) => [...listUnequal(a[list], b[list], list)]))].toSorted();
}
