import { contentTypeOf } from '../crawler/model/response.js';
import type { Store } from '../crawler/storage/store.js';
import { runsWithPagesOf } from '../crawler/storage/stored-pages.js';
import type { RunRecord } from '../crawler/storage/tables.js';
import type { EncodingSettings } from '../document/encoding/settings.js';
import { isSuccess } from '../document/request/statuses.js';
import { auditEncodings, type AuditedResponse, type HostAudit } from '../tools/audit/audit.js';
import { openLatestCrawl } from '../tools/cache/open-store.js';
import { maskSecrets } from '../util/masking.js';
import { count } from '../util/printable.js';
import type { Arguments } from './arguments.js';
import { pairsOf } from './options.js';
import { print, printJson, say, shellWord } from './terminal.js';

async function* responsesOf(
  store: Store,
  runs: readonly RunRecord[],
  onRendered: () => void,
): AsyncIterable<AuditedResponse> {
  for (const run of runs) {
    for await (const { url, status, headers, body, rendering } of store.responsesOf(run)) {
      if (rendering !== undefined) onRendered();
      else if (isSuccess(status)) yield { url: maskSecrets(url), contentType: contentTypeOf({ headers }) ?? '', body };
    }
  }
}

function printTally(label: string, counts: Record<string, number>): void {
  for (const [index, [what, pages]] of Object.entries(counts)
    .toSorted((a, b) => b[1] - a[1])
    .entries())
    print(`  ${(index === 0 ? label : '').padEnd(10)}${what}: ${count(pages, 'page')}`);
}

function adviceFor({ host, fix, conflicts, mojibake }: HostAudit): string | null {
  if (fix === null) return mojibake > 0 ? 'the site itself serves the mojibake: use fixText(), or weir fix-text' : null;
  if ('trustBytes' in fix) return 'trustBytes: true, and no override, since these pages are in several encodings';
  return `encoding: { '${host}': '${fix.encoding}' }${conflicts === 0 ? ', if the snippets read well' : ''}`;
}

function printHost(audit: HostAudit): void {
  print(`${audit.host}: ${count(audit.pages, 'page')}`);
  printTally('declared', audit.declared);
  printTally('chosen', audit.chosen);
  const found = [
    count(audit.conflicts, 'conflict'),
    `${count(audit.doubtful, 'page')} in doubt`,
    count(audit.replacements, 'replacement character'),
    count(audit.mojibake, 'mojibake sequence'),
  ];
  print(`  found     ${found.join(', ')}`);
  for (const { url, message, snippet, mended } of audit.samples) {
    print(`  ${url}: ${message}\n      reads:  ${snippet}`);
    if (mended !== null) print(`      likely: ${mended}`);
  }
  const advice = adviceFor(audit);
  print(advice === null ? '' : `  fix       ${advice}\n`);
}

/** The `-s` flags that apply every fix. `encoding` is set as a whole, so the overrides in force come along. */
function flagsFor(audits: readonly HostAudit[], { encoding }: EncodingSettings): string[] {
  const inForce = typeof encoding === 'string' ? { '*': encoding } : { ...encoding };
  const overrides = new Map(Object.entries(inForce));
  for (const { host, fix } of audits) {
    if (fix !== null && 'encoding' in fix) overrides.set(host, fix.encoding);
    else if (fix !== null) overrides.delete(host);
  }
  const pairs = Array.from(overrides, (pair) => pair.join('=')).join(',');
  const flags = audits.some(({ fix }) => fix !== null && 'trustBytes' in fix) ? ['-s trustBytes=true'] : [];
  if (pairs === '' && encoding === null) return flags;
  return [/[*[]/.test(pairs) ? `-s "encoding=${pairs}"` : `-s encoding=${pairs}`, ...flags];
}

export async function runEncodings(argv: Arguments<'encodings'>): Promise<void> {
  const { store, crawl, settings } = await openLatestCrawl(argv.spider, pairsOf('-s', argv.set));
  let hasRendered = false;
  const responses = (): AsyncIterable<AuditedResponse> =>
    responsesOf(store, runsWithPagesOf(store, crawl), () => (hasRendered = true));
  const audits = await auditEncodings(responses, settings).finally(() => store.close());
  if (hasRendered) say('Rendered pages are left out, since the cache has them in UTF-8 and not as they came.');
  if (argv.json) return printJson({ hosts: audits });
  audits.forEach(printHost);
  if (audits.length === 0) print('The last crawl stored no text pages.');
  else if (audits.every(({ samples }) => samples.length === 0)) print('No page shows a fault.');
  if (audits.some(({ fix }) => fix !== null)) {
    print("Put each fix in the spider's settings and re-parse, which downloads nothing. Or, for one run:");
    print(`  weir reparse ${shellWord(argv.spider)} ${flagsFor(audits, settings).join(' ')}`);
  }
}
