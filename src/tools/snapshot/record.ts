/** Records what the callbacks yield on the pages to be saved, less the fields that would differ in a later check. */
import { WeirError } from '../../util/errors.js';
import type { CallResult } from '../repair/recording/call.js';
import { OUTPUT_LISTS, type PageSnapshot, type SnapshotOutput } from './format.js';
import { describeOutput, findVarying, leaveOut } from './output.js';
import { replayInputs, type ReplayPlan } from './replay.js';
import type { Secrets } from './secrets/secrets.js';

/** So much later, each part of a date and a time differs, from the year to the millisecond. */
const LATER_MS = 398 * 86_400_000 + 3_661_001;

async function withClockAhead<Result>(ms: number, run: () => Promise<Result>): Promise<Result> {
  const RealDate = Date;
  const now = (): number => RealDate.now() + ms;
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, args, kind) => Reflect.construct(target, args.length === 0 ? [now()] : args, kind) as object,
    get: (target, name): unknown => (name === 'now' ? now : Reflect.get(target, name)),
  });
  try {
    return await run();
  } finally {
    globalThis.Date = RealDate;
  }
}

export interface RecordedSnapshots {
  readonly snapshots: readonly PageSnapshot[];
  /** The callbacks that would yield more or less on another day. */
  readonly dated: ReadonlySet<string>;
}

/** Further replays with the clock put forward show the times and the random values. */
export async function recordSnapshots(
  plan: ReplayPlan,
  diffIgnore: readonly string[],
  secrets: Secrets,
): Promise<RecordedSnapshots> {
  const describe = (result: CallResult): SnapshotOutput => leaveOut(describeOutput(result, secrets), diffIgnore, []);
  const today = await replayInputs(plan);
  const again = await withClockAhead(1, () => replayInputs(plan));
  const later = await withClockAhead(LATER_MS, () => replayInputs(plan));
  const dated = new Set<string>();
  const snapshots = plan.inputs.map(({ request, ...given }, at) => {
    const { callback, error } = today[at];
    const output = describe(today[at]);
    /** Gives nothing if more than fields differ. */
    const compare = (other: CallResult): string[] | undefined => {
      const names = findVarying(output, describe(other));
      return other.error !== error || OUTPUT_LISTS.some((list) => names.includes(list)) ? undefined : names;
    };
    const [always, inTime] = [compare(again[at]), compare(later[at])];
    if (error !== undefined || always === undefined)
      throw new WeirError(
        `No snapshots were taken. What ${callback}() yields on ${request.url} is different each time, in more than its fields.`,
      );
    if (inTime === undefined) dated.add(callback);
    const varying = [...new Set([...always, ...(inTime ?? [])])].toSorted();
    const kept = leaveOut(output, [], varying);
    return { callback, request, varying: varying.length === 0 ? undefined : varying, ...kept, ...given };
  });
  return { snapshots, dated };
}
