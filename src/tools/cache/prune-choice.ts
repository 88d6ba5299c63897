/** Decides which runs a prune takes, so that no run that stays loses a page. */
import { listBaselines, listChangeBaselines, seriesKey } from '../../crawler/pipeline/baseline.js';
import type { StoredRuns } from '../../crawler/storage/history.js';
import type { RunRecord } from '../../crawler/storage/tables.js';
import { UsageError } from '../../util/errors.js';

const UNITS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

export interface PruneRules {
  readonly runs: readonly number[];
  readonly spider?: string;
  /** In milliseconds since 1970. */
  readonly before?: number;
  /** How many of each spider's newest crawls stay. */
  readonly keep?: number;
}

/** An age such as `30d`, or a date, as a time. */
export function timeBefore(age: string, now: number): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?(s|m|h|d|w)(?:ec|econds?|in|inutes?|ours?|ays?|eeks?)?$/.exec(age) ?? [];
  if (amount !== undefined) return now - Number(amount) * UNITS[unit] * 1000;
  const time = /^\d{4}-\d\d-\d\d(?:$|T)/.test(age) ? Date.parse(age) : Number.NaN;
  if (Number.isNaN(time))
    throw new UsageError(
      `--older-than takes an age such as 90m, 12h, 30d or 2w, or a date as YYYY-MM-DD, not "${age}".`,
    );
  return time;
}

function named(all: readonly RunRecord[], { runs: ids, spider }: PruneRules): RunRecord[] {
  for (const id of ids) {
    const run = all.find((each) => each.id === id);
    if (run === undefined) throw new UsageError(`There is no run ${id}. weir runs lists them.`);
    if ((spider ?? run.spider) !== run.spider)
      throw new UsageError(`Run ${id} is of "${run.spider}", not "${spider}".`);
  }
  const chosen = all.filter(({ id, replays }) => ids.includes(id) || (replays !== null && ids.includes(replays)));
  for (const run of chosen) {
    const user = userOf(run, all, chosen);
    if (user !== undefined)
      throw new UsageError(`Run ${run.id} downloaded pages that run ${user.id} reads. Prune both, or neither.`);
  }
  return chosen;
}

/** A run that stays and reads this one's pages. */
function userOf(run: RunRecord, all: readonly RunRecord[], chosen: readonly RunRecord[]): RunRecord | undefined {
  if (run.kind !== 'crawl' && run.fetchesMissing !== true) return undefined;
  const crawl = run.replays ?? run.id;
  return all.find((other) => other.replays === crawl && other.id > run.id && !chosen.includes(other));
}

/** A crawl goes with its reparses or not at all, and is as old as the last of them. */
function aged(all: readonly RunRecord[], { spider, before = Infinity, keep = 0 }: PruneRules): RunRecord[] {
  const crawls = all.filter((run) => run.kind === 'crawl' && (spider ?? run.spider) === run.spider);
  const isOld = (run: RunRecord): boolean => (run.stoppedAt ?? run.startedAt) < before;
  const gone = crawls.filter((crawl) => {
    const newer = crawls.filter((other) => other.spider === crawl.spider && other.id > crawl.id);
    return newer.length >= keep && isOld(crawl) && all.every((run) => run.replays !== crawl.id || isOld(run));
  });
  return all.filter((run) => gone.some(({ id }) => id === (run.replays ?? run.id)));
}

export function chooseRuns(all: readonly RunRecord[], rules: PruneRules): RunRecord[] {
  return rules.runs.length > 0 ? named(all, rules) : aged(all, rules);
}

export interface PruneChoice {
  readonly chosen: readonly RunRecord[];
  /** The baselines among them, and those that the rules would have taken too. */
  readonly lostBaselines: readonly RunRecord[];
  readonly sparedBaselines: readonly RunRecord[];
}

/** A rule spares a baseline, with its crawl, unless its whole series has passed the age or `keep` is 0. */
export function planPrune(store: StoredRuns, rules: PruneRules): PruneChoice {
  const all = store.runs();
  const due = chooseRuns(all, rules);
  const needed = new Set([...listBaselines(store), ...listChangeBaselines(store)].map(({ id }) => id));
  const baselines = due.filter(({ id }) => needed.has(id));
  const inUse = new Set(all.flatMap((run) => (due.includes(run) ? [] : seriesKey(run, all))));
  const keepsEach = rules.before === undefined && rules.keep !== 0;
  const sparedBaselines =
    rules.runs.length > 0 ? [] : baselines.filter((run) => keepsEach || inUse.has(seriesKey(run, all)));
  const spared = new Set(sparedBaselines.map(({ id, replays }) => replays ?? id));
  return {
    chosen: due.filter(({ id, replays }) => !spared.has(replays ?? id)),
    lostBaselines: baselines.filter(({ id, replays }) => !spared.has(replays ?? id)),
    sparedBaselines,
  };
}
