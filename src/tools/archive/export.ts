import { gzipSync } from 'node:zlib';
import { isRedirect } from '../../crawler/downloader/location.js';
import { hasPassword, maskSecrets, maskStrings } from '../../util/masking.js';
import { isSecretName } from '../../util/secret-names.js';
import { VERSION } from '../../util/version.js';
import type { Snapshot } from '../../crawler/model/queued-request.js';
import type { Store } from '../../crawler/storage/store.js';
import { type Exchange, exchangesOf } from '../../crawler/storage/stored-pages.js';
import type { RunRecord } from '../../crawler/storage/tables.js';
import { headBytesOf } from './http-message.js';
import { MaskedUrls } from './masked-urls.js';
import { renderingField } from './rendering.js';
import { labelledDigest } from './warc/digest.js';
import { newRecordId, warcRecord } from './warc/write.js';

const COOKIE_HEADER = /^set-cookie2?$/;
/** These speak of credentials, and hold none. */
const PUBLIC_HEADER = /^(?:www|proxy)-authenticate$|^access-control-/;

export interface ExportOptions {
  readonly isGzipped: boolean;
  readonly keepsCookies: boolean;
  /** Told of each exchange that had a response, and whether the cache still has it. */
  readonly onPage: (exchange: Exchange, isWritten: boolean) => Promise<void>;
}

/** The response less its credentials. A redirect's body, which no one reads, often repeats its Location. */
function shareable(snapshot: Snapshot, urls: MaskedUrls, keepsCookies: boolean): Snapshot {
  const { url, rendering } = snapshot;
  const isSecret = (name: string): boolean =>
    COOKIE_HEADER.test(name) ? !keepsCookies : isSecretName(name) && !PUBLIC_HEADER.test(name);
  const mask = (name: string, value: string): string =>
    name === 'location' ? urls.maskLocation(value, url) : COOKIE_HEADER.test(name) ? value : maskSecrets(value);
  const headers = snapshot.headers
    .filter(([name]) => !isSecret(name))
    .map(([name, value]) => [name, mask(name, value)] as const);
  const body = isRedirect(snapshot)
    ? Buffer.from(maskSecrets(Buffer.from(snapshot.body).toString('latin1')), 'latin1')
    : snapshot.body;
  return { ...snapshot, url: urls.mask(url).split('#')[0], headers, body, rendering: maskStrings(rendering) };
}

/**
 * Gives the mark of the answer to a POST or a repeated request, by which an import doesn't take it for the page at its
 * URL. A page that was asked for with headers is that page, unless the run has it with others too.
 */
function markerOf(store: Store, run: RunRecord): (exchange: Exchange) => string | undefined {
  const [fingerprints, history] = [store.fingerprintsOf(run), store.historyOf(run)];
  const plainOf = ({ url, login }: Exchange, variant?: string): string =>
    fingerprints.ofExchange({ method: 'GET', url, body: null, login, variant });
  const variants = new Map<string, number>();
  for (const each of exchangesOf(store, run)) {
    if (each.variant === undefined || each.exchange !== plainOf(each, each.variant)) continue;
    const plain = plainOf(each);
    variants.set(plain, (variants.get(plain) ?? history.callbacksOf(plain).length) + 1);
  }
  return (each) => {
    const isAlone = each.variant === undefined || variants.get(plainOf(each)) === 1;
    return isAlone && each.exchange === plainOf(each, each.variant) ? undefined : each.exchange;
  };
}

/** A plain fingerprint would confirm a guess at the password in its URL. */
function keyed({ fingerprints }: Store, exchange: string): string {
  return fingerprints.ofSecret(exchange).slice(0, exchange.length);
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
  for (const run of runs) for (const { url } of store.historyOf(run).visits()) urls.add(url);
  const infoId = newRecordId();
  yield packed(infoRecord(infoId));
  for (const run of runs) {
    const markOf = markerOf(store, run);
    for (const exchange of exchangesOf(store, run)) {
      const stored = await store.cache.get(run.id, exchange.exchange);
      if (stored !== undefined || exchange.hadResponse) await options.onPage(exchange, stored !== undefined);
      if (stored === undefined) continue;
      const snapshot = shareable(stored, urls, options.keepsCookies);
      const mark = urls.isAmbiguous(stored.url) ? exchange.exchange : markOf(exchange);
      const fields = {
        'WARC-Type': 'response',
        'WARC-Record-ID': newRecordId(),
        'WARC-Warcinfo-ID': infoId,
        'WARC-Date': new Date(snapshot.fetchedAt).toISOString(),
        'WARC-Target-URI': snapshot.url,
        'WARC-Payload-Digest': labelledDigest(snapshot.body),
        'Weir-Exchange': mark !== undefined && hasPassword(stored.url) ? keyed(store, mark) : mark,
        'Weir-Rendering': snapshot.rendering && renderingField(snapshot.rendering),
        'Content-Type': 'application/http;msgtype=response',
      };
      yield packed(warcRecord(fields, headBytesOf(snapshot), snapshot.body));
    }
  }
}
