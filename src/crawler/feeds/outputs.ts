/** Writes a run's items to all its outputs. */
import { accessSync, constants, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { WeirError } from '../../util/errors.js';
import { CheckpointFile } from './checkpoint.js';
import { followInDestination } from './destination.js';
import { FramedExporter } from './exporters/framed.js';
import { Warnings } from './exporters/warnings.js';
import { type KeptFile, type OutputContext, type Ending, Feed } from './feed.js';
import { cannotWrite, reasonOf, contentOf, sizeOf } from './files.js';
import { GrowingFile } from './growing-file.js';
import { Cursor } from './item-log.js';
import { followInPipe } from './pipe.js';
import type { OutputPlan, FeedTarget } from './plan.js';
import { replaceFile } from './replace.js';
import { resume } from './resume.js';
import { WholeFile } from './whole-file.js';

export type { Ending, KeptFile } from './feed.js';
export { type OutputPlan, planOutputs } from './plan.js';
export { keptFileLine } from './replace.js';

export interface Outputs {
  /** Says that the log has grown. */
  wake(): void;
  /** Completes each output, even if another fails. The log must still be readable, and no longer grow. */
  close(ending: Ending): Promise<KeptFile[]>;
}

/** Writes one output until the feed ends. Gives false if its reader left. */
type Follower = (feed: Feed, warnings: Warnings) => Promise<boolean | KeptFile | void>;

/** Shows now, and not after the crawl, whether the folder takes a new file. */
function tryFolder(draftPath: string): void {
  try {
    writeFileSync(draftPath, '', { flag: 'wx' });
  } catch (error) {
    throw new Error(`no file can be made in its folder: ${reasonOf(error)}`, { cause: error });
  }
  rmSync(draftPath);
}

async function prepareFile(target: FeedTarget, context: OutputContext): Promise<Follower> {
  const { log, folder, onNote } = context;
  const { path, format } = target;
  mkdirSync(dirname(path), { recursive: true });
  // A rename could replace a read-only file, but its owner made it so for a reason.
  if (existsSync(path)) accessSync(path, constants.W_OK);
  const checkpoints = new CheckpointFile(folder, path);
  checkpoints.settleRename();
  const resumption = await resume(target, checkpoints, log, onNote);
  const keepsContent = resumption.mode === 'append' || sizeOf(path) === 0;
  const grows = keepsContent && format instanceof FramedExporter && !target.isGzipped;
  if (!grows || !existsSync(path)) tryFolder(checkpoints.draftPath);
  let follow: Follower;
  if (grows) {
    const inspection = await format.inspect(contentOf(target));
    follow = (feed, warnings) =>
      new GrowingFile(path, format, checkpoints, inspection, resumption.delivered).follow(feed, warnings);
  } else if (target.mode === 'replace') follow = (feed, warnings) => replaceFile(target, context, feed, warnings);
  else {
    if (keepsContent) await format.open(contentOf(target));
    follow = (feed, warnings) => new WholeFile(target, checkpoints, resumption).follow(feed, warnings);
  }
  return async (feed, warnings) => {
    const kept = await follow(feed, warnings);
    if (feed.ending === 'limited') checkpoints.markPublished();
    return kept;
  };
}

function preparePipe(target: FeedTarget, { log, onNote }: OutputContext): Follower {
  if (target.kind === 'pipe') accessSync(target.path, constants.W_OK);
  if (new Cursor(log, 0).next().length > 0)
    onNote(`The items from before the run stopped are written to ${target.label} too.`);
  return (feed, warnings) => followInPipe(target, feed, warnings, onNote);
}

async function prepare(target: OutputPlan[number], context: OutputContext): Promise<Follower> {
  if (target.kind !== 'destination')
    return target.kind === 'file' ? prepareFile(target, context) : preparePipe(target, context);
  await target.destination.check(context.run);
  return (feed, warnings) => followInDestination(target, context, feed, warnings);
}

/** Checks every output before it starts any, so that a refusal leaves the others as they were. */
export async function openOutputs(plan: OutputPlan, context: OutputContext): Promise<Outputs> {
  const followers: Follower[] = [];
  for (const target of plan) {
    try {
      followers.push(await prepare(target, context));
    } catch (error) {
      throw cannotWrite(target.label, error);
    }
  }
  const feed = new Feed(context.log);
  const faults: WeirError[] = [];
  const kept: KeptFile[] = [];
  let wanted = plan.length;
  const running = plan.map(async ({ label }, index) => {
    const warnings = new Warnings();
    try {
      const outcome = await followers[index](feed, warnings);
      if (typeof outcome === 'object') kept[index] = outcome;
      const isWanted = outcome !== false;
      if (!isWanted && --wanted === 0 && feed.ending === undefined) context.onUnwanted();
      if (isWanted && feed.ending !== 'abandoned')
        for (const line of warnings.lines()) context.onNote(`In ${label}, ${line}.`);
    } catch (error) {
      const fault = cannotWrite(label, error);
      faults.push(fault);
      if (feed.ending === undefined) context.onError(fault);
    }
  });
  return {
    wake: () => feed.wake(),
    async close(ending) {
      feed.end(ending);
      await Promise.all(running);
      if (faults.length > 1) throw new WeirError(faults.map(({ message }) => message).join('\n'));
      if (faults.length === 1) throw faults[0];
      return kept.flat();
    },
  };
}
