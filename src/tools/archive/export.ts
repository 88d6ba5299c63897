import { gzipSync } from 'node:zlib';
import { isRedirect } from '../../crawler/downloader/location.js';
import type { StoredResponse } from '../../crawler/model/response.js';
import type { Store } from '../../crawler/storage/store.js';
import { listFingerprints, type RecordedRequest } from '../../crawler/storage/stored-pages.js';
import type { RunRecord } from '../../crawler/storage/tables.js';
import { hasPassword, maskSecrets, maskStrings } from '../../util/masking.js';
import { isSecretResponseHeader } from '../../util/secret-names.js';
import { VERSION } from '../../util/version.js';
import { headBytesOf } from './http-message.js';
import { MaskedUrls } from './masked-urls.js';
import { renderingField } from './rendering.js';
import { labelledDigest } from './warc/digest.js';
import { newRecordId, warcRecord } from './warc/write.js';

const COOKIE_HEADER = /^set-cookie2?$/;

export interface ExportOptions {
  readonly isGzipped: boolean;
  readonly keepsCookies: boolean;
  /** Told of each request that had a response, and whether the cache still has it. */
  readonly onPage: (request: RecordedRequest, isWritten: boolean) => Promise<void>;
}

/** The response less its credentials. A redirect's body, which no one reads, often repeats its Location. */
function shareable(response: StoredResponse, urls: MaskedUrls, keepsCookies: boolean): StoredResponse {
  const { url, rendering } = response;
  const isSecret = (name: string): boolean => (COOKIE_HEADER.test(name) ? !keepsCookies : isSecretResponseHeader(name));
  const mask = (name: string, value: string): string =>
    name === 'location' ? urls.maskLocation(value, url) : COOKIE_HEADER.test(name) ? value : maskSecrets(value);
  const headers = response.headers
    .filter(([name]) => !isSecret(name))
    .map(([name, value]) => [name, mask(name, value)] as const);
  const body = isRedirect(response)
    ? Buffer.from(maskSecrets(Buffer.from(response.body).toString('latin1')), 'latin1')
    : response.body;
  return { ...response, url: urls.mask(url).split('#')[0], headers, body, rendering: maskStrings(rendering) };
}

/**
 * Gives the mark of the answer to a POST or a repeated request, by which an import doesn't take it for the page at its
 * URL. A page that was asked for with headers is that page, unless the run has it with others too.
 */
function markerOf(store: Store, run: RunRecord): (request: RecordedRequest) => string | undefined {
  const [fingerprints, history] = [store.fingerprintsOf(run), store.historyOf(run)];
  const plainOf = ({ url, login }: RecordedRequest, variant?: string): string =>
    fingerprints.ofRequest({ method: 'GET', url, body: null, login, variant });
  const variants = new Map<string, number>();
  for (const each of listFingerprints(store, run)) {
    if (each.variant === undefined || each.fingerprint !== plainOf(each, each.variant)) continue;
    const plain = plainOf(each);
    variants.set(plain, (variants.get(plain) ?? history.callbacksOf(plain).length) + 1);
  }
  return (each) => {
    const isAlone = each.variant === undefined || variants.get(plainOf(each)) === 1;
    return isAlone && each.fingerprint === plainOf(each, each.variant) ? undefined : each.fingerprint;
  };
}

/** A plain fingerprint would confirm a guess at the password in its URL. */
function keyed({ fingerprints }: Store, fingerprint: string): string {
  return fingerprints.ofSecret(fingerprint).slice(0, fingerprint.length);
}

function infoRecord(id: string): Buffer {
  const fields = {
    'WARC-Type': 'warcinfo',
    'WARC-Record-ID': id,
    'WARC-Date': new Date().toISOString(),
    'Content-Type': 'application/warc-fields',
  };
  return warcRecord(fields, Buffer.from(`software: weir/${VERSION}\r\nformat: WARC File Format 1.1\r\n`));
}

/** A WARC 1.1 file, a record at a time. The store keeps no requests, so there are only responses. */
export async function* exportWarc(
  store: Store,
  runs: readonly RunRecord[],
  options: ExportOptions,
): AsyncGenerator<Buffer> {
  const packed = (record: Buffer): Buffer => (options.isGzipped ? gzipSync(record) : record);
  const urls = new MaskedUrls();
  for (const run of runs) for (const { url } of store.historyOf(run).requests()) urls.add(url);
  const infoId = newRecordId();
  yield packed(infoRecord(infoId));
  for (const run of runs) {
    const markOf = markerOf(store, run);
    for (const request of listFingerprints(store, run)) {
      const stored = await store.cache.get(run.id, request.fingerprint);
      if (stored !== undefined || request.hadResponse) await options.onPage(request, stored !== undefined);
      if (stored === undefined) continue;
      const response = shareable(stored, urls, options.keepsCookies);
      const mark = urls.isAmbiguous(stored.url) ? request.fingerprint : markOf(request);
      const fields = {
        'WARC-Type': 'response',
        'WARC-Record-ID': newRecordId(),
        'WARC-Warcinfo-ID': infoId,
        'WARC-Date': new Date(response.fetchedAt).toISOString(),
        'WARC-Target-URI': response.url,
        'WARC-Payload-Digest': labelledDigest(response.body),
        'Weir-Exchange': mark !== undefined && hasPassword(stored.url) ? keyed(store, mark) : mark,
        'Weir-Rendering': response.rendering && renderingField(response.rendering),
        'Content-Type': 'application/http;msgtype=response',
      };
      yield packed(warcRecord(fields, headBytesOf(response), response.body));
    }
  }
}
