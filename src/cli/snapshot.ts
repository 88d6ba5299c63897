import { UsageError } from '../util/errors.js';
import { count } from '../util/printable.js';
import type { Arguments } from './arguments.js';
import { pairsOf } from './options.js';
import { print, say, shellWord } from './terminal.js';

async function check({ spider, arg, set }: Arguments<'snapshot'>): Promise<void> {
  if (arg.length > 0) throw new UsageError('--check takes no -a, since the snapshots have their own values.');
  const { checkProject, describeCheck } = await import('../tools/snapshot/check.js');
  const [result] = await checkProject(process.cwd(), spider, pairsOf('-s', set));
  print(describeCheck(result, `weir snapshot ${shellWord(spider)}`));
  if (result.differences.length > 0) process.exitCode = 1;
}

async function take({ spider, arg, set }: Arguments<'snapshot'>): Promise<void> {
  const { SpiderContext } = await import('../tools/repair/context.js');
  const { takeSnapshots } = await import('../tools/snapshot/take.js');
  const options = { overrides: pairsOf('-s', set), args: pairsOf('-a', arg) };
  const { crawl, folder, names, written, removed, pages, covered, notes } = await SpiderContext.use(
    spider,
    options,
    takeSnapshots,
  );
  for (const note of notes) say(note);
  print(`${folder} has ${names.length} of the ${count(pages, 'page')} of crawl ${crawl}:`);
  const wasWritten = new Set(written);
  for (const name of names) print(`  ${wasWritten.has(name) ? 'written  ' : 'unchanged'}  ${name}`);
  for (const name of removed) print(`  removed    ${name}`);
  const queries = `${covered.query} ${covered.query === 1 ? 'query' : 'queries'}`;
  print(`They cover ${count(covered.callback, 'callback')}, ${queries} and ${count(covered.field, 'field')}.`);
}

export function runSnapshot(argv: Arguments<'snapshot'>): Promise<void> {
  return argv.check === true ? check(argv) : take(argv);
}
