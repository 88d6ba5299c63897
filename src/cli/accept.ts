import { accept } from '../crawler/engine/accept.js';
import { Project } from '../crawler/executor/project.js';
import { shortPath } from '../crawler/feeds/replace.js';
import { count } from '../util/printable.js';
import { INTERRUPTED_STATUS } from '../util/stop-signals.js';
import type { Arguments } from './arguments.js';
import { stopOnSignals } from './job.js';
import { pairsOf, wholeNumberIn } from './options.js';
import { changeLines } from './summary-lines.js';
import { say } from './terminal.js';

export async function runAccept(argv: Arguments<'accept'>): Promise<void> {
  const run = wholeNumberIn("A run's id", argv.run);
  const project = Project.around(process.cwd());
  // A program's own spider has no file in the project, and its runs are known by its name.
  const loaded = await project.loadSpider(argv.spider).catch((error: unknown) => error as Error);
  if (loaded instanceof Error && /\.[cm]?[jt]s$/.test(argv.spider)) throw loaded;
  const spider = loaded instanceof Error ? undefined : loaded.spider;
  const settings = await project.settingsFor(spider, pairsOf('-s', argv.set));
  const signal = stopOnSignals({ note: say }, 'accept');
  const job = { name: spider?.name ?? argv.spider, loaded, run, args: pairsOf('-a', argv.arg), settings, signal };
  try {
    const { result, files, sinks } = await accept({ ...job, note: say });
    say(`Run ${result.run.id} is good, with ${count(result.summary.items, 'item')}, and is the baseline.`);
    for (const file of files) say(`  Wrote ${shortPath(file)}`);
    for (const sink of sinks) say(`  The sink "${sink}" has every item`);
    for (const line of changeLines(result)) say(line);
  } catch (error) {
    if (error !== signal.reason) throw error;
    say('Interrupted. Run the same command to go on.');
    process.exitCode = INTERRUPTED_STATUS;
  }
}
