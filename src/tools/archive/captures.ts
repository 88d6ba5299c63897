import { uriIn, type WarcRecord } from './warc/read.js';

/** A record that may hold a page, with the request that it answers if the archive has that. */
export interface Capture {
  readonly record: WarcRecord;
  readonly request: WarcRecord | undefined;
}

const PAGE_TYPES: ReadonlySet<string> = new Set(['response', 'resource', 'revisit']);
/** A tool that works in parallel may write other records between a request and its response. */
const MOST_WAITING = 32;

export function typeOf({ fields }: WarcRecord): string {
  return fields.get('warc-type')?.toLowerCase() ?? '';
}

function areTied(request: WarcRecord, response: WarcRecord): boolean {
  const [fromRequest, fromResponse] = [request, response].map(({ fields }) => uriIn(fields, 'warc-concurrent-to'));
  const [requestId, responseId] = [request, response].map(({ fields }) => uriIn(fields, 'warc-record-id'));
  if (fromRequest !== undefined) return fromRequest === responseId;
  if (fromResponse !== undefined) return fromResponse === requestId;
  return uriIn(request.fields, 'warc-target-uri') === uriIn(response.fields, 'warc-target-uri');
}

/** Some tools write the request first, and some just after its response. A fault comes after all that preceded it. */
export async function* capturesIn(records: AsyncIterable<WarcRecord>): AsyncGenerator<Capture> {
  const requests: WarcRecord[] = [];
  let waiting: WarcRecord | undefined;
  try {
    for await (const record of records) {
      const type = typeOf(record);
      const response = waiting;
      const isItsRequest = response !== undefined && type === 'request' && areTied(record, response);
      waiting = undefined;
      if (response !== undefined) yield { record: response, request: isItsRequest ? record : undefined };
      if (type === 'request' && !isItsRequest && requests.push(record) > MOST_WAITING) requests.shift();
      if (!PAGE_TYPES.has(type)) continue;
      const at = requests.findLastIndex((request) => areTied(request, record));
      if (at === -1) waiting = record;
      else yield { record, request: requests.splice(at, 1)[0] };
    }
  } catch (error) {
    if (waiting !== undefined) yield { record: waiting, request: undefined };
    throw error;
  }
  if (waiting !== undefined) yield { record: waiting, request: undefined };
}

/** A page that an import has taken. Two with the same `payload` have the same body. */
export interface Original {
  readonly fingerprint: string;
  readonly payload: string;
}

/** Finds the earlier page that a `revisit` record names in place of its own content. WARC 1.1, 6.7. */
export class RevisitIndex {
  /** By record id, and by payload digest. */
  private readonly byName: Map<string | undefined, Original> = new Map();
  private readonly byFingerprint: Map<string, Original> = new Map();

  constructor(private readonly fingerprintUrl: (url: string) => string) {}

  /** `revisited` is the page that the record names, if it is a revisit. */
  add({ fields }: WarcRecord, fingerprint: string, revisited: Original | undefined): void {
    const [digest, id] = [fields.get('warc-payload-digest'), uriIn(fields, 'warc-record-id')];
    const original = { fingerprint, payload: revisited?.payload ?? digest ?? id ?? '' };
    this.byFingerprint.set(fingerprint, original);
    for (const name of [digest, id]) if (name !== undefined) this.byName.set(name, original);
  }

  find({ fields }: WarcRecord, fingerprint: string): Original | undefined {
    const [digest, id] = [fields.get('warc-payload-digest'), uriIn(fields, 'warc-refers-to')];
    const url = URL.parse(uriIn(fields, 'warc-refers-to-target-uri') ?? '');
    const atUrl = this.byFingerprint.get(url === null ? fingerprint : this.fingerprintUrl(url.href));
    const isSame = digest === undefined ? id === undefined : atUrl?.payload === digest;
    // The digest comes last, since pages with other headers may share it, as all empty redirects do.
    const found = [this.byName.get(id), isSame ? atUrl : undefined, this.byName.get(digest)];
    // A later capture of its URL may have replaced it.
    return found.find((each) => each && this.byFingerprint.get(each.fingerprint)?.payload === each.payload);
  }
}
