import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { mayBeHtml } from '../document/page/format.js';
import { parse } from '../document/page/page.js';
import { openChromium } from '../tools/compare/chromium.js';
import { EngineComparison } from '../tools/compare/comparison.js';
import type { QueryEngine } from '../tools/compare/engine.js';
import { librariesAt, Unavailable } from '../tools/compare/libraries.js';
import { crawledPages, type NamedPage } from '../tools/pages/crawled-pages.js';
import { PageSource } from '../tools/pages/page-source.js';
import { PageLimitError, UsageError, WeirError } from '../util/errors.js';
import { count } from '../util/printable.js';
import type { Arguments } from './arguments.js';
import { printComparison } from './compare-report.js';
import { pairsOf } from './options.js';
import { printJson, say } from './terminal.js';

function pagesUnder(path: string): string[] {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory() !== true) return [path];
  const names = readdirSync(path, { recursive: true, encoding: 'utf8' }).filter((name) => /\.[sx]?html?$/i.test(name));
  if (names.length === 0) throw new UsageError(`There are no .html files in ${path}.`);
  return names.sort().map((name) => join(path, name));
}

async function* pagesFor({ files, spider, set, callback, match }: Arguments<'compare'>): AsyncIterable<NamedPage> {
  const overrides = pairsOf('-s', set);
  if (files.length === 0 && spider !== undefined) yield* crawledPages(spider, overrides, { callback, match }, say);
  else {
    const source = await PageSource.open({ spider, overrides, onNote: say });
    for (const name of files.flatMap(pagesUnder)) yield { page: (await source.read(name)).page, name };
  }
}

/** One that the user named must be there. The others are used if they are. */
async function openEngines({ engines: list, spider, set }: Arguments<'compare'>, opened: QueryEngine[]): Promise<void> {
  const chromium = async (): Promise<QueryEngine> =>
    openChromium(
      (await PageSource.open({ spider, overrides: pairsOf('-s', set), onNote: say })).settings.chromium,
      say,
    );
  const openers = new Map(Object.entries({ ...librariesAt(process.cwd()), chromium }));
  const names = new Set(list?.toLowerCase().split(/[\s,]+/) ?? openers.keys());
  for (const name of [...names].filter((each) => each !== 'weir' && each !== '')) {
    const open = openers.get(name);
    if (open === undefined)
      throw new UsageError(`Unknown engine "${name}". There are: ${[...openers.keys()].join(', ')}.`);
    try {
      opened.push(await open());
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      if (list !== undefined) throw new WeirError(`Can't compare with ${name}: ${error.message}.`);
      say(`Not compared with ${name}: ${error.message}.`);
    }
  }
}

export async function runCompare(argv: Arguments<'compare'>): Promise<void> {
  const { files, spider, css, limit = Infinity } = argv;
  if (files.length === 0 && spider === undefined) throw new UsageError('Name some files, or a spider with --spider.');
  if (files.length > 0 && (argv.callback ?? argv.match) !== undefined)
    throw new UsageError('--callback and --match choose among the pages of a crawl, and these are files.');
  if (!(limit >= 1)) throw new UsageError('--limit takes a number of pages, 1 or more.');
  parse('').css(css);
  const engines: QueryEngine[] = [];
  try {
    await openEngines(argv, engines);
    const comparison = new EngineComparison(css, engines);
    let [compared, others] = [0, 0];
    for await (const { page, name } of pagesFor(argv)) {
      try {
        if (!mayBeHtml(page.headers['content-type']) || page.tree.isXml) others++;
        else await comparison.add(name, Buffer.from(page.source)).then(() => compared++);
      } catch (error) {
        if (!(error instanceof PageLimitError)) throw error;
        say(`Left out ${name}: ${error.message}`);
      }
      if (compared >= limit) break;
    }
    if (others > 0) say(`Left out: ${count(others, 'page')} not in HTML.`);
    if (compared === 0) throw new WeirError('There is no HTML page to compare on.');
    const report = await comparison.finish();
    if (argv.json) printJson(report);
    else printComparison(report, argv.all === true);
  } finally {
    for (const engine of engines) await engine.close?.();
  }
}
