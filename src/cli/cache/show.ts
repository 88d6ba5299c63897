import { isUtf8 } from 'node:buffer';
import { pageOf } from '../../crawler/executor/inline-executor.js';
import type { StoredResponse } from '../../crawler/model/queued-request.js';
import { withOverridesOfCrawl } from '../../crawler/spider/settings.js';
import type { Store } from '../../crawler/storage/store.js';
import { listFingerprints } from '../../crawler/storage/stored-pages.js';
import type { RunRecord } from '../../crawler/storage/tables.js';
import { UsageError, WeirError } from '../../util/errors.js';
import { MASK, maskSecrets, stripUserInfo } from '../../util/masking.js';
import { canonicalUrl } from '../../util/urls.js';
import { print, printJson, say, writeData } from '../terminal.js';
import type { RunArguments } from './arguments.js';
import { reachable, withRuns } from './runs.js';
import { size } from './sizes.js';

export interface ShowArguments extends RunArguments {
  readonly url: string;
  readonly raw: boolean | undefined;
  readonly decoded: boolean | undefined;
  readonly json: boolean | undefined;
}

/** The plain GET first. The answers to forms, and URLs with a password or a mask, are found only by a walk. */
function* fingerprintsAt(store: Store, run: RunRecord, url: string): Iterable<string> {
  yield store.fingerprintsOf(run).ofRequest({ method: 'GET', url, body: null });
  const wanted = canonicalUrl(stripUserInfo(url));
  const spell = wanted.includes(MASK) ? maskSecrets : stripUserInfo;
  const found = [];
  for (const each of listFingerprints(store, run)) if (canonicalUrl(spell(each.url)) === wanted) found.push(each);
  if (new Set(found.map((each) => canonicalUrl(stripUserInfo(each.url)))).size > 1)
    throw new UsageError(`${url} stands for several pages of run ${run.id}. Put the real value in place of ${MASK}.`);
  for (const { fingerprint } of found) yield fingerprint;
}

async function find(store: Store, runs: readonly RunRecord[], url: string): Promise<[RunRecord, StoredResponse]> {
  for (const run of runs.toReversed()) {
    for (const fingerprint of fingerprintsAt(store, run, url)) {
      const response = await store.cache.get(run.id, fingerprint);
      if (response !== undefined) return [run, response];
      const damage = await store.cache.damageOf(run.id, fingerprint);
      if (damage !== undefined) throw new WeirError(`${url} is damaged in run ${run.id}: ${damage}.`);
    }
  }
  throw new WeirError(`${url} is not in the cache. weir cache ls lists what is.`);
}

/** A header has a character for each byte, and those bytes are most often UTF-8. */
function legible(value: string): string {
  const bytes = Buffer.from(value, 'latin1');
  return isUtf8(bytes) ? bytes.toString() : value;
}

export async function show(argv: ShowArguments): Promise<void> {
  const wanted = URL.parse(argv.url);
  if (wanted === null) throw new UsageError(`"${argv.url}" is not a URL. weir cache ls lists them.`);
  await withRuns(argv, 'all', async (store, runs, { settings, overridden }) => {
    const [run, response] = await find(store, reachable(store, runs), wanted.href);
    const { url, status, headers, body, declaredCharset } = response;
    if (argv.raw && !process.stdout.isTTY) return void process.stdout.write(body);
    if (argv.raw) return writeData(Buffer.from(body).toString());
    const page = pageOf(response, withOverridesOfCrawl(settings, overridden, run));
    if (argv.decoded) return writeData(page.source);
    const fetchedAt = new Date(response.fetchedAt).toISOString();
    const { encoding } = page;
    if (argv.json) {
      const facts = { run: run.id, url, status, fetchedAt, headers, bytes: body.length, declaredCharset, encoding };
      return printJson(facts);
    }
    print(`${status} ${url}`);
    for (const [name, value] of headers) print(`${name}: ${legible(value)}`);
    print(`\nrun               ${run.id} of ${run.spider}, fetched ${fetchedAt}`);
    print(`body              ${size(body.length)}`);
    print(`declared charset  ${declaredCharset ?? 'none in the header'}`);
    print(`decoded as        ${encoding.name} (${encoding.source})`);
    say('Add --raw for the bytes of the body, or --decoded for its text.');
  });
}
