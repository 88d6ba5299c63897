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
