/** A table or an object in a bucket. It takes all of a run's items in one step, and only if the run is a result. */
import type { Batches } from './exporters/exporter.js';
import type { Warnings } from './exporters/warnings.js';
import type { KeptFile, Feed, OutputContext, OutputRun } from './feed.js';
import { Cursor } from './item-log.js';

export interface RunItems {
  readonly run: OutputRun;
  readonly batches: Batches;
  /** The run's own, as in `OutputContext`. */
  readonly folder: string;
  /** The run is paused at a limit, so a later attempt may bring these items again, with more. */
  readonly isPaused: boolean;
  readonly warnings: Warnings;
}

export interface Destination {
  /** Throws if a delivery would fail for a reason that can be known now. It changes nothing. */
  check(run: OutputRun): Promise<void>;
  /** Whether it holds more than a delivery of no items would leave in it. */
  holdsItems(nothing: RunItems): Promise<boolean>;
  /** All or nothing. It is repeated after a kill or a fault, even one that came just after it succeeded. */
  deliver(items: RunItems): Promise<void>;
}

export interface DestinationTarget {
  readonly kind: 'destination';
  readonly label: string;
  readonly mode: 'append' | 'replace';
  readonly formatName: string;
  /** An absolute path, or a URL without its password. */
  readonly path: string;
  readonly destination: Destination;
}

export async function followInDestination(
  { label, destination }: DestinationTarget,
  { log, run, folder }: OutputContext,
  feed: Feed,
  warnings: Warnings,
): Promise<KeptFile | undefined> {
  const ending = await feed.ended();
  if (ending === 'abandoned') return undefined;
  if (ending === 'failed' || ending === 'paused') return { file: label, itemsAt: null, isHeld: true };
  if (ending === 'limited' && new Cursor(log, 0).next().length === 0) return { file: label, itemsAt: null };
  await destination.deliver({ run, folder, batches: () => feed.batches(0), isPaused: ending === 'limited', warnings });
  return undefined;
}
