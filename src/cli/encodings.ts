import type { CommandModule } from 'yargs';
import type { AuditedResponse, HostAudit } from '../encoding/audit.js';
import type { EncodingSettings } from '../encoding/settings.js';
import type { Snapshot } from '../model/visit.js';
import { pairsOf } from './job.js';
import { count, print } from './terminal.js';

interface EncodingsArguments {
  readonly spider: string;
  readonly set: string[];
  readonly json: boolean;
}

async function* responsesAmong(snapshots: AsyncIterable<Snapshot>): AsyncIterable<AuditedResponse> {
  for await (const { url, status, headers, body } of snapshots) {
    const types = headers.filter(([name]) => name === 'content-type').map(([, value]) => value);
    if (status >= 200 && status < 300) yield { url, contentType: types.join(', '), body };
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

export const encodingsCommand: CommandModule<object, EncodingsArguments> = {
  command: 'encodings <spider>',
  describe: "Audit how the pages of a spider's last crawl decode",
  builder: (yargs) =>
    yargs
      .positional('spider', { type: 'string', demandOption: true, describe: "A spider's name, or its file" })
      .option('set', {
        alias: 's',
        type: 'string',
        array: true,
        nargs: 1,
        default: [],
        defaultDescription: 'none',
        describe: 'setting=value',
      })
      .option('json', { type: 'boolean', default: false, describe: 'Print the audit as JSON' })
      .example('$0 encodings shop -s encoding=shift_jis', ''),
  async handler(argv) {
    const [{ Project }, { overriddenNames }, { Store }, { auditEncodings }] = await Promise.all([
      import('../runner/project.js'),
      import('../spider/settings.js'),
      import('../store/store.js'),
      import('../encoding/audit.js'),
    ]);
    const project = Project.around(process.cwd());
    const overrides = pairsOf('-s', argv.set);
    const { spider } = await project.loadSpider(argv.spider);
    const own = await project.settingsFor(spider, overrides);
    const { store, crawl } = await Store.atLatestCrawl(own.dataDir, spider.name, own.pageStore);
    // As in a reparse, what the crawl was given on its command line still holds.
    const given = overriddenNames(overrides, process.env);
    const settings = {
      ...own,
      ...Object.fromEntries(Object.entries(crawl.overrides).filter(([name]) => !given.includes(name))),
    };
    const audits = await auditEncodings(() => responsesAmong(store.snapshotsOf(crawl)), settings).finally(() =>
      store.close(),
    );
    if (argv.json)
      return print(
        JSON.stringify({ hosts: audits }, null, 2).replaceAll(
          /[\x7f-\x9f]/g,
          (char) => `\\u00${char.charCodeAt(0).toString(16)}`,
        ),
      );
    audits.forEach(printHost);
    if (audits.length === 0) print('The last crawl stored no text pages.');
    else if (audits.every(({ samples }) => samples.length === 0)) print('No page shows a fault.');
    if (audits.some(({ fix }) => fix !== null)) {
      print("Put each fix in the spider's settings and re-parse, which downloads nothing. Or, for one run:");
      print(`  weir reparse ${argv.spider} ${flagsFor(audits, settings).join(' ')}`);
    }
  },
};
