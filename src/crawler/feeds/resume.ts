/** Works out which of a run's items an appended file holds, whatever stopped the attempt before. */
import { appendFileSync, closeSync, openSync, truncateSync } from 'node:fs';
import { WeirError } from '../../util/errors.js';
import type { ExportProgress, ExportCheckpoint, CheckpointFile } from './checkpoint.js';
import { endOf, FramedExporter } from './exporters/framed.js';
import { Warnings } from './exporters/warnings.js';
import { contentOf, digestOf, readAt, sizeOf } from './files.js';
import { Cursor, type ItemLog } from './item-log.js';
import type { FeedTarget } from './plan.js';

/** How a file goes on: after its own content and the run's first `delivered` items, or anew with all of them. */
export interface Resumption {
  readonly mode: FeedTarget['mode'];
  readonly delivered: number;
}

interface Match {
  /** The run's first items that the file holds exactly as they were written. */
  readonly items: number;
  /** Whether anything follows them that the run didn't write. */
  readonly hasOthers: boolean;
  /** If the file stops in the middle of the run's own bytes: the end of the last whole item, and what closes it. */
  readonly mending?: { readonly offset: number; readonly end: Buffer };
}

function startsWith(bytes: Buffer, start: Buffer): boolean {
  return bytes.subarray(0, start.length).equals(start);
}

/** Renders the run's items again, and compares them with the file. */
function match(
  path: string,
  format: FramedExporter,
  growth: NonNullable<ExportCheckpoint['growth']>,
  log: ItemLog,
): Match {
  const { frame, firstItem } = growth;
  const size = sizeOf(path);
  let { offset } = frame;
  let items = firstItem;
  if (size < offset) return { items: 0, hasOthers: true };
  const descriptor = openSync(path, 'r');
  try {
    const cursor = new Cursor(log, firstItem);
    let unmatched: Buffer | undefined;
    for (let batch = cursor.next(); batch.length > 0 && unmatched === undefined; batch = cursor.next()) {
      const texts = format.texts(batch, frame, items === firstItem, new Warnings());
      const whole = Buffer.from(texts.join(''));
      if (readAt(descriptor, offset, whole.length).equals(whole)) {
        offset += whole.length;
        items += texts.length;
        continue;
      }
      for (const bytes of texts.map((text) => Buffer.from(text))) {
        if (!readAt(descriptor, offset, bytes.length).equals(bytes)) {
          unmatched = bytes;
          break;
        }
        offset += bytes.length;
        items++;
      }
    }
    const end = Buffer.from(endOf(frame, items === firstItem));
    const rest = readAt(descriptor, offset, Math.max(end.length, unmatched?.length ?? 0) + 1);
    const isOwn = startsWith(end, rest) || (unmatched !== undefined && startsWith(unmatched, rest));
    if (isOwn) return { items, hasOthers: false, mending: rest.equals(end) ? undefined : { offset, end } };
    // With no item matched, nothing shows that what lies before the frame is as it was.
    return { items: items > firstItem ? items : 0, hasOthers: true };
  } finally {
    closeSync(descriptor);
  }
}

/** A file that the run wrote under another name, and that was then moved or copied, takes over that checkpoint. */
async function adoptCheckpoint({ path, format }: FeedTarget, checkpoints: CheckpointFile, log: ItemLog): Promise<void> {
  for (const checkpoint of checkpoints.ofAllFiles()) {
    const { done, growth } = checkpoint;
    if (done.items === 0) continue;
    const found =
      growth !== undefined && format instanceof FramedExporter ? match(path, format, growth, log) : undefined;
    const isSame =
      found === undefined ? done.digest === (await digestOf(path)) : !found.hasOthers && found.items >= done.items;
    if (isSame) return checkpoints.save(checkpoint);
  }
}

/** Whether the run made the file where there was none, and has not published it since. It may then write it again. */
export async function isWorkInProgress(
  { path, format }: FeedTarget,
  checkpoints: CheckpointFile,
  log: ItemLog,
): Promise<boolean> {
  const checkpoint = checkpoints.read();
  if (checkpoint === undefined || checkpoint.isPublished === true) return false;
  const { done, growth } = checkpoint;
  if (growth === undefined || !(format instanceof FramedExporter))
    return done.records === done.items && done.digest === (await digestOf(path));
  return growth.frame.offset === 0 && !match(path, format, growth, log).hasOthers;
}

function unknowable(label: string, reason: string): WeirError {
  return new WeirError(
    `Can't resume writing ${label}: ${reason}, so weir can't tell which items it lacks. ` +
      'Move it away, name another file or use -O, and all the items of the run will be written again.',
  );
}

function checkLogHolds(log: ItemLog, { items }: ExportProgress, label: string): void {
  const cursor = new Cursor(log, items);
  cursor.next();
  if (!cursor.hasSkipped) throw unknowable(label, 'it was given items that the store has since lost');
}

export async function resume(
  target: FeedTarget,
  checkpoints: CheckpointFile,
  log: ItemLog,
  onNote: (line: string) => void,
): Promise<Resumption> {
  const { label, path, format, mode } = target;
  if (mode === 'replace' || sizeOf(path) === 0) return { mode, delivered: 0 };
  if (checkpoints.read() === undefined) await adoptCheckpoint(target, checkpoints, log);
  const checkpoint = checkpoints.read();
  if (checkpoint === undefined) return { mode, delivered: 0 };
  const { done, growth, underWay } = checkpoint;
  checkLogHolds(log, done, label);
  if (growth !== undefined && format instanceof FramedExporter) {
    const { items, hasOthers, mending } = match(path, format, growth, log);
    if (mending !== undefined) {
      truncateSync(path, mending.offset);
      appendFileSync(path, mending.end);
    }
    if (!hasOthers || items >= (underWay ?? done).items) return { mode, delivered: items };
    if (underWay !== undefined)
      throw unknowable(label, 'the run was killed while writing it, and it has changed since');
  } else if (done.digest === (await digestOf(path))) {
    return format.isSealed === true ? { mode: 'replace', delivered: 0 } : { mode, delivered: done.items };
  }
  if (done.items === 0) return { mode, delivered: 0 };
  const { records } = await format.open(contentOf(target));
  if (records === 0) return { mode, delivered: 0 };
  if (records < done.records) throw unknowable(label, `it held ${done.records} items, and now has ${records}`);
  onNote(`${label} has changed since the run stopped. It was given ${done.items} items, and gets only the later ones.`);
  return { mode, delivered: done.items };
}
