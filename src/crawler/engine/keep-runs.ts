/** The `keepRuns` setting. */
import { messageOf } from '../../util/errors.js';
import { count } from '../../util/printable.js';
import { listChangeBaselines, listBaselines, seriesKey } from '../pipeline/baseline.js';
import type { Settings } from '../spider/settings.js';
import type { StoredRuns } from '../storage/history.js';
import { Store } from '../storage/store.js';
import type { RunRecord } from '../storage/tables.js';

/** The older crawls with the run's spider and `-a` values, each with its reparses. */
function listOldRuns(store: StoredRuns, latest: RunRecord, keepRuns: number): RunRecord[] {
  const all = store.runs();
  const crawls = all.filter((run) => run.kind === 'crawl' && seriesKey(run, all) === seriesKey(latest, all));
  const old = new Set(crawls.slice(keepRuns).flatMap(({ id, imported }) => (imported === true ? [] : id)));
  for (const { id, replays } of [...listBaselines(store), ...listChangeBaselines(store)]) old.delete(replays ?? id);
  return all.filter(({ id, replays }) => old.has(replays ?? id));
}

/** Call once this process has closed the store. A prune that can't be made now costs only space, so it fails no run. */
export async function pruneOldRuns(run: RunRecord, settings: Settings, note: (line: string) => void): Promise<void> {
  const { keepRuns, dataDir, pageStore } = settings;
  if (keepRuns === null || run.verdict !== 'good') return;
  try {
    const store = new Store(dataDir, pageStore);
    // A finished run that could still be resumed would be compared with a baseline that is gone.
    store.removeWorkFolder(run);
    const isDue = listOldRuns(store, run, keepRuns).length > 0;
    await store.close();
    if (!isDue) return;
    const { prune } = await import('../storage/prune.js');
    const removed = await prune(dataDir, pageStore, (_, stored) => listOldRuns(stored, run, keepRuns));
    note(`Pruned ${count(removed.length, 'old run')}, since keepRuns is ${keepRuns}.`);
  } catch (error) {
    note(`The old runs stay until the next good run. ${messageOf(error)}`);
  }
}
