import { SpiderContext } from '../tools/repair/context.js';
import { repair } from '../tools/repair/repair.js';
import type { BrokenQuery, FieldProof, RepairReport } from '../tools/repair/report.js';
import { quoted } from '../tools/why/spelling.js';
import { groupBy } from '../util/group-by.js';
import { count, formatCount } from '../util/printable.js';
import type { Arguments } from './arguments.js';
import { pairsOf, wholeNumberIn } from './options.js';
import { print, printJson, shellWord } from './terminal.js';

const SHOWN_FIELDS = 40;
const SHOWN_OF_LINE = 8;
const PROBLEMS = {
  nothing: 'finds nothing',
  other: 'finds something else',
  partly: 'finds nothing on some pages',
} as const;

function printQuery(broken: BrokenQuery): void {
  const {
    position,
    callback,
    method,
    query,
    problem,
    fields,
    replacement,
    reason,
    suggestion,
    weakerEvidence,
    status,
  } = broken;
  const place = position === null ? `${callback}()` : `${position.file}:${position.line}`;
  const feeds = fields.length === 0 ? '' : ` (${fields.slice(0, 3).join(', ')}${fields.length > 3 ? ', ...' : ''})`;
  print(`  ${place}  ${query === '' ? `${method}()` : query} ${PROBLEMS[problem]}${feeds}`);
  print(replacement === null ? `    Not mended. ${reason}` : `    Mended: ${replacement}`);
  if (suggestion !== null) print(`    ${status === 'moved' ? 'They are at' : 'Try'}: ${suggestion}`);
  if (weakerEvidence !== null)
    print(`    The evidence is weaker: it rests on ${weakerEvidence}. Check the values below.`);
}

function show(values: readonly unknown[]): string {
  return (
    values
      .slice(0, 2)
      .map((value) => (typeof value === 'string' ? quoted(value) : JSON.stringify(value)))
      .join(', ') || 'nothing'
  );
}

function printField(
  { name, compared, unit, agree, nowEmpty, filled, isEmptied, samples }: FieldProof,
  width: number,
): void {
  const agreement = `${formatCount(agree)} of ${count(compared, unit)} agree${nowEmpty === 0 ? '' : `, and it is now empty in ${formatCount(nowEmpty)}`}`;
  const summary = isEmptied
    ? 'now empty'
    : compared === 0
      ? `filled in ${count(filled, unit)}, which the baseline doesn't have`
      : agreement;
  print(`  ${name.padEnd(width)}  ${summary}`);
  if (!isEmptied)
    for (const { url, before, after } of samples) print(`      ${url}: ${show(before)} is now ${show(after)}`);
}

function printReport(report: RepairReport, argv: Arguments<'repair'>): void {
  const { crawl, baseline, pages, queries, diff, fields, errors, missing, unchecked, written } = report;
  print(
    `Compared crawl ${crawl} (${count(pages.after, 'page')}) with the baseline, run ${baseline} (${count(pages.before, 'page')}).`,
  );
  print(
    queries.length === 0
      ? 'No query is broken.'
      : `\n${queries.length === 1 ? '1 query is' : `${queries.length} queries are`} broken:`,
  );
  for (const alike of groupBy(queries, ({ position, status }) => JSON.stringify([position, status])).values()) {
    for (const each of alike.slice(0, SHOWN_OF_LINE)) printQuery(each);
    if (alike.length > SHOWN_OF_LINE)
      print(`  and ${alike.length - SHOWN_OF_LINE} more on that line (--json lists them)`);
  }
  if (diff !== '') print(`\n${diff}`);
  const shown = fields.filter(
    (field) => (queries.length > 0 ? field.compared + field.filled > 0 : false) || field.isEmptied,
  );
  for (const [callback, own] of groupBy(shown, (field) => field.callback)) {
    print(`\n${callback}()${diff === '' ? '' : ' with the repairs'}, against the baseline:`);
    const width = Math.max(...own.map(({ name }) => name.length));
    for (const field of own.slice(0, SHOWN_FIELDS)) printField(field, width);
    if (own.length > SHOWN_FIELDS) print(`  and ${own.length - SHOWN_FIELDS} more fields (--json lists them)`);
  }

  const settings = argv.set.flatMap((setting) => ['-s', setting]);
  const args = Object.entries({ ...report.args, ...pairsOf('-a', argv.arg) }).flatMap(([name, value]) => [
    '-a',
    `${name}=${value}`,
  ]);
  const command = (name: string, ...words: string[]): string =>
    ['weir', name, argv.spider, ...words, ...settings].map(shellWord).join(' ');
  const again = command(
    'repair',
    ...args,
    ...(argv.against === undefined ? [] : ['--against', argv.against]),
    '--write',
  );
  const notes = errors.map(
    ({ callback, pages: thrown, message }) => `${callback}() throws on ${count(thrown, 'page')}: ${message}`,
  );
  if (unchecked.length > 0)
    notes.push(
      `Not checked, since crawl ${crawl} has no page for them: ${unchecked.map((name) => `${name}()`).join(', ')}.`,
    );
  if (written.length > 0) notes.push(`Wrote ${written.join(' and ')}.`);
  else if (diff !== '')
    notes.push(
      `Nothing was written. To make the proven repairs: ${again}${argv.run === undefined ? '' : ` --run ${argv.run}`}`,
    );
  if (missing.pages > 0)
    notes.push(
      `The mended links lead to ${count(missing.pages, 'page')} that crawl ${crawl} doesn't have, such as ${missing.samples[0]}`,
      `${written.length > 0 || diff === '' ? 'Get' : 'Then get'} them, and repair again:\n  ${command('crawl', ...args, ...(report.isCrawlFinished ? [] : ['--fresh']))}\n  ${again}`,
    );
  else if (written.length > 0)
    notes.push(
      `To get the items with no new crawl: ${command('reparse', '--run', String(crawl), '-O', 'items.jsonl')}`,
    );
  if (notes.length > 0) print(`\n${notes.join('\n')}`);
}

export async function runRepair(argv: Arguments<'repair'>): Promise<void> {
  const [run, against] = [wholeNumberIn('--run', argv.run), wholeNumberIn('--against', argv.against)];
  const options = { overrides: pairsOf('-s', argv.set), args: pairsOf('-a', argv.arg) };
  const report = await SpiderContext.use(argv.spider, options, (context) =>
    repair(context, { run, against, write: argv.write }),
  );
  if (argv.json) printJson(report);
  else printReport(report, argv);
  if (!report.isComplete || (report.diff !== '' && report.written.length === 0)) process.exitCode = 1;
}
