import { gzipSync } from 'node:zlib';
import { CREDENTIAL_HEADERS } from '../download/credentials.js';
import { maskSecrets } from '../model/masking.js';
import { VERSION } from '../model/version.js';
import type { Snapshot } from '../model/visit.js';
import type { Store } from '../store/store.js';
import { type Exchange, exchangesOf } from '../store/stored-pages.js';
import type { RunRecord } from '../store/tables.js';
import { headBytesOf } from './http-message.js';
import { renderingField } from './rendering.js';
import { labelledDigest } from './warc/digest.js';
import { newRecordId, warcRecord } from './warc/write.js';

const COOKIE_HEADER = /^set-cookie2?$/;
const TOKEN_HEADER = /authentication-info$|(?:^|-)(?:token|secret|api-?key|session(?:-?id)?)$/;

export interface ExportOptions {
  readonly isGzipped: boolean;
  readonly keepsCookies: boolean;
  /** Told of each exchange that had a response, and whether the cache still has it. */
  readonly onPage: (exchange: Exchange, isWritten: boolean) => Promise<void>;
}

function shareable({ headers }: Snapshot, keepsCookies: boolean): Snapshot['headers'] {
  const isSecret = (name: string): boolean =>
    COOKIE_HEADER.test(name) ? !keepsCookies : CREDENTIAL_HEADERS.has(name) || TOKEN_HEADER.test(name);
  return headers.filter(([name]) => !isSecret(name)).map(([name, value]) => [name, maskSecrets(value)]);
}

/** Marks the answer to a POST or a repeated request, so that an import doesn't take it for the page at its URL. */
function markOf({ fingerprints }: Store, { url, login, exchange }: Exchange): string | undefined {
  return exchange === fingerprints.ofExchange({ method: 'GET', url, body: null, login }) ? undefined : exchange;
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
  const infoId = newRecordId();
  yield packed(infoRecord(infoId));
  for (const run of runs) {
    for (const exchange of exchangesOf(store, run)) {
      const snapshot = await store.cache.get(run.id, exchange.exchange);
      if (snapshot !== undefined || exchange.hadResponse) await options.onPage(exchange, snapshot !== undefined);
      if (snapshot === undefined) continue;
      const fields = {
        'WARC-Type': 'response',
        'WARC-Record-ID': newRecordId(),
        'WARC-Warcinfo-ID': infoId,
        'WARC-Date': new Date(snapshot.fetchedAt).toISOString(),
        'WARC-Target-URI': maskSecrets(snapshot.url).split('#')[0],
        'WARC-Payload-Digest': labelledDigest(snapshot.body),
        'Weir-Exchange': markOf(store, exchange),
        'Weir-Rendering': snapshot.rendering && renderingField(snapshot.rendering),
        'Content-Type': 'application/http;msgtype=response',
      };
      const head = headBytesOf({ ...snapshot, headers: shareable(snapshot, options.keepsCookies) });
      yield packed(warcRecord(fields, head, snapshot.body));
    }
  }
}
