import { join } from 'node:path';
import { Readable } from 'node:stream';
import { Store } from '../../src/crawler/storage/store.js';
import { Importer } from '../../src/tools/archive/import.js';
import { warcRecord } from '../../src/tools/archive/warc/write.js';
import { scratchFolder } from './harness.js';

export function responseRecord(url, body, { status = 200, headers = '', fields = {} } = {}) {
  const head = Buffer.from(`HTTP/1.1 ${status} X\r\ncontent-type: text/html\r\n${headers}\r\n`, 'latin1');
  return warcRecord({ 'WARC-Type': 'response', 'WARC-Target-URI': url, ...fields }, head, Buffer.from(body));
}

/** The responses of a run, the latest by default. */
export async function responsesIn(dataDir, id?) {
  const store = new Store(dataDir);
  try {
    const responses = [];
    const run = store.runs().find((each) => each.id === (id ?? each.id));
    if (run !== undefined) for await (const response of store.responsesOf(run)) responses.push(response);
    return responses;
  } finally {
    await store.close();
  }
}

export async function importBytes(bytes, { dataDir = join(scratchFolder(), '.weir'), maxBytes = 2 ** 24 } = {}) {
  const store = new Store(dataDir);
  const leftOut = [];
  const importer = new Importer(store, 'test', maxBytes, (page) => leftOut.push(page));
  const error = await importer.read(Readable.from([bytes])).catch((thrown) => thrown);
  await importer.finish().finally(() => store.close());
  const responses = await responsesIn(dataDir);
  const bodies = Object.fromEntries(responses.map(({ url, body }) => [new URL(url).pathname, String(body)]));
  return { responses, bodies, leftOut, error, superseded: importer.superseded };
}
