import { pageOf } from '../../crawler/executor/inline-executor.js';
import { withOverridesOfCrawl } from '../../crawler/spider/settings.js';
import { decodeHeader } from '../../document/encoding/bytes.js';
import { findPage } from '../../tools/cache/lookup.js';
import { UsageError } from '../../util/errors.js';
import type { Arguments } from '../arguments.js';
import { print, printJson, say, writeData, size } from '../terminal.js';
import { reachable, withRuns } from './runs.js';

export async function show(argv: Arguments<'cacheShow'>): Promise<void> {
  const wanted = URL.parse(argv.url);
  if (wanted === null) throw new UsageError(`"${argv.url}" is not a URL. weir cache ls lists them.`);
  await withRuns(argv, 'all', async (store, runs, { settings, overridden }) => {
    const [run, response] = await findPage(store, reachable(store, runs), wanted.href);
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
    for (const [name, value] of headers) print(`${name}: ${decodeHeader(value)}`);
    print(`\nrun               ${run.id} of ${run.spider}, fetched ${fetchedAt}`);
    print(`body              ${size(body.length)}`);
    print(`declared charset  ${declaredCharset ?? 'none in the header'}`);
    print(`decoded as        ${encoding.name} (${encoding.source})`);
    say('Add --raw for the bytes of the body, or --decoded for its text.');
  });
}
