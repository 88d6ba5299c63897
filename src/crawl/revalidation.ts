import { headerOf, type Snapshot, type Visit } from '../model/visit.js';

/** RFC 9111, 3.2: what describes the stored body stays as it was stored. */
const BODY_HEADER = /^(?:content-(?:length|encoding|type|range)|transfer-encoding)$/;

/** The headers that ask whether a stored page has changed, if it can be asked and the spider doesn't do so itself. */
export function conditionsFor({ method, headers }: Visit, stored: Snapshot): Record<string, string> | undefined {
  if (method !== 'GET' || stored.status !== 200) return undefined;
  if (Object.keys(headers).some((name) => name.startsWith('if-') || name === 'range')) return undefined;
  const [etag, modified] = [headerOf(stored, 'etag'), headerOf(stored, 'last-modified')];
  if (etag === undefined && modified === undefined) return undefined;
  return {
    ...(etag === undefined ? {} : { 'if-none-match': etag }),
    ...(modified === undefined ? {} : { 'if-modified-since': modified }),
  };
}

/** A stored page that a 304 has confirmed. */
export function confirmed(stored: Snapshot, { url, headers, fetchedAt }: Snapshot): Snapshot {
  const fresh = headers.filter(([name]) => !BODY_HEADER.test(name));
  const kept = stored.headers.filter(([name]) => !fresh.some((header) => header[0] === name));
  return { ...stored, url, headers: [...kept, ...fresh], fetchedAt };
}
