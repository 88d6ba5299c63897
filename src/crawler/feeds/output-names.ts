/** Fills in `{spider}`, `{date}` and `{run}` in the names of a run's outputs, and plans them. */
import { UsageError } from '../../util/errors.js';
import { stripUserInfo } from '../../util/masking.js';
import { localTime } from '../../util/printable.js';
import { type FeedTarget, type OutputPlan, planOutputs } from './plan.js';
import type { OutputSettings } from './settings.js';

const PLACEHOLDER = /\{([a-z]+)\}/gi;
const KNOWN = ['spider', 'date', 'run'];
/** What would take a name out of its folder, or can't be in a name on every system. */
const UNFIT_IN_NAME = /[\p{Cc}/\\:*?"<>|{}]|^\.+$/gu;

export interface OutputNames extends Readonly<Record<FeedTarget['mode'], readonly string[]>> {
  readonly changes?: string;
}

interface NamedRun {
  readonly id: number;
  readonly startedAt: number;
}

export interface PlannedOutputs {
  readonly outputs: OutputPlan;
  /** Where a good run's changes go. */
  readonly changes?: OutputPlan;
  /** Present while the names lack the run's date or number. */
  readonly planFor?: (run: NamedRun) => Promise<PlannedOutputs>;
}

/** Changes are JSON Lines whatever the name's ending, and their file appears only once it is whole. */
export async function planChanges(name: string | undefined, settings: OutputSettings): Promise<OutputPlan> {
  if (name === undefined) return [];
  if (/^postgres(?:ql)?:\/\/|\.(?:sqlite3?|db|csv|xml|parquet|xlsx)(?:\.gz)?$/i.test(name))
    throw new UsageError(
      '--changes writes JSON Lines, so name a file such as changes.jsonl. A sink can take them elsewhere.',
    );
  const plan = await planOutputs({ append: [], replace: [`${name}:jsonl`] }, settings);
  // Without its other members, the exporter can't make a file grow in place.
  return plan.map((target) =>
    target.kind === 'file' ? { ...target, format: { open: (content) => target.format.open(content) } } : target,
  );
}

/** The date is the one on which the run began, so a resume goes on with the same files. */
export async function planNamedOutputs(
  names: OutputNames,
  spider: string,
  settings: OutputSettings,
  run?: NamedRun,
): Promise<PlannedOutputs> {
  const values: Readonly<Record<string, string | undefined>> = {
    spider: spider.replaceAll(UNFIT_IN_NAME, '_'),
    ...(run && { date: localTime(run.startedAt).slice(0, 10), run: `${run.id}` }),
  };
  let lacksRun = false;
  const fill = (name: string): string =>
    name.replaceAll(PLACEHOLDER, (placeholder: string, word: string) => {
      if (!stripUserInfo(name).includes(placeholder)) return placeholder;
      if (!KNOWN.includes(word))
        throw new UsageError(`An output's name can have {spider}, {date} and {run}, but not ${placeholder}.`);
      lacksRun ||= values[word] === undefined;
      return values[word] ?? placeholder;
    });
  const outputs = await planOutputs({ append: names.append.map(fill), replace: names.replace.map(fill) }, settings);
  const changes = await planChanges(names.changes === undefined ? undefined : fill(names.changes), settings);
  const shared = changes.find(({ path }) => outputs.some((other) => other.path === path));
  if (shared !== undefined) throw new UsageError(`The items and the changes would both go to ${shared.label}.`);
  return { outputs, changes, planFor: lacksRun ? (own) => planNamedOutputs(names, spider, settings, own) : undefined };
}
