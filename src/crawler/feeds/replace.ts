/** `-O`: only a good run, or one paused at the user's limit, takes the place of what a file holds. */
import { existsSync, rmSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative } from 'node:path';
import { CheckpointFile } from './checkpoint.js';
import type { Warnings } from './exporters/warnings.js';
import type { KeptFile, Feed, OutputContext } from './feed.js';
import { digestOf, sizeOf } from './files.js';
import { Cursor } from './item-log.js';
import type { FeedTarget } from './plan.js';
import { isWorkInProgress, type Resumption } from './resume.js';
import { WholeFile } from './whole-file.js';

const WHOLE: Resumption = { mode: 'replace', delivered: 0 };

/** `items.csv.gz` becomes `items.run-7.csv.gz`. */
function besidePath(path: string, run: number): string {
  return join(dirname(path), basename(path).replace(/(?<!^)(?:\.\w+?)?(?:\.gz)?$/i, `.run-${run}$&`));
}

export function shortPath(path: string): string {
  if (!isAbsolute(path)) return path;
  const nearby = relative(process.cwd(), path);
  // With `--project`, this folder is not the one in which the command was typed.
  return nearby.startsWith('..') ? path : nearby;
}

export function keptFileLine({ file, itemsAt, isHeld }: KeptFile): string {
  if (isHeld === true) return `${file} is left as it was, since it takes only a good run's items.`;
  return itemsAt === null
    ? `${file} is left as it was, since this run got no items.`
    : `${file} is left as it was. This run's items are in ${itemsAt}`;
}

/** Writes a file when the run stops: in its place if it may, and otherwise beside it. */
export async function replaceFile(
  target: FeedTarget,
  { log, run, folder }: OutputContext,
  feed: Feed,
  warnings: Warnings,
): Promise<KeptFile | undefined> {
  const ending = await feed.ended();
  if (ending === 'abandoned') return undefined;
  const beside = { ...target, path: besidePath(target.path, run.id) };
  const [checkpoints, besideCheckpoints] = [target, beside].map(({ path }) => new CheckpointFile(folder, path));
  besideCheckpoints.settleRename();
  const hasItems = new Cursor(log, 0).next().length > 0;
  const isResult = ending === 'succeeded' || (ending === 'limited' && hasItems);
  if (!isResult && sizeOf(target.path) > 0 && !(await isWorkInProgress(target, checkpoints, log))) {
    if (hasItems) await new WholeFile(beside, besideCheckpoints, WHOLE, target.path).follow(feed, warnings);
    return { file: target.label, itemsAt: hasItems ? shortPath(beside.path) : null };
  }
  await new WholeFile(target, checkpoints, WHOLE).follow(feed, warnings);
  // What the run put beside the file is now in it, unless someone has edited that since.
  const own = existsSync(beside.path) ? [besideCheckpoints, checkpoints].map((each) => each.read()?.done.digest) : [];
  if (own.length > 0 && own.includes(await digestOf(beside.path))) rmSync(beside.path);
  return undefined;
}
