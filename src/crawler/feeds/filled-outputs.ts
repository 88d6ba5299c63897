import { buffer } from 'node:stream/consumers';
import type { RunItems } from './destination.js';
import { Warnings } from './exporters/warnings.js';
import type { OutputRun } from './feed.js';
import { cannotWrite, sizeOf } from './files.js';
import type { OutputPlan } from './plan.js';
import { makeByExporter } from './s3/object.js';

/** A format may have bytes of its own, such as `[]`, so a file is compared with one of no items. */
async function holdsItems(target: OutputPlan[number], nothing: RunItems): Promise<boolean> {
  if (target.kind === 'destination') return target.destination.holdsItems(nothing);
  if (target.kind !== 'file') return false;
  return sizeOf(target.path) > (await buffer(makeByExporter(target.format, target.isGzipped)(nothing))).length;
}

/** Names the first output of `-O` that a run with no items would empty. */
export async function findFilledOutput(plan: OutputPlan, run: OutputRun, folder: string): Promise<string | undefined> {
  const nothing = { run, folder, async *batches() {}, isPaused: false, warnings: new Warnings() };
  for (const target of plan) {
    try {
      if (target.mode === 'replace' && (await holdsItems(target, nothing))) return target.label;
    } catch (error) {
      throw cannotWrite(target.label, error);
    }
  }
  return undefined;
}
