/** Runs a spider on saved pages, with no store. */
import type { Settings } from '../../crawler/spider/settings.js';
import { type CallResult, callSpider, readStartRequests, withTrialSpider } from '../repair/recording/call.js';
import type { QueryRecorder } from '../repair/recording/recorder.js';
import type { SpiderFiles } from '../repair/source/spider-files.js';
import type { SnapshotIndex, SnapshotInput } from './format.js';
import { restoreRequest, restoreResponse } from './input.js';

/** `start()` may never end, and a replay runs it only for the state that it sets. */
const MOST_STARTS_IN_REPLAY = 1000;

export interface ReplayPlan extends Pick<SnapshotIndex, 'args' | 'runsStart'> {
  readonly source: SpiderFiles;
  readonly settings: Settings;
  readonly inputs: readonly SnapshotInput[];
}

/** One new copy of the spider gets all the inputs in turn, so each callback finds the state that the earlier ones left. */
export async function replayInputs(plan: ReplayPlan, recorder?: QueryRecorder): Promise<CallResult[]> {
  const loaded = await plan.source.load();
  return withTrialSpider(loaded, { ...plan.args }, async () => {
    if (plan.runsStart) await readStartRequests(loaded, MOST_STARTS_IN_REPLAY);
    const results: CallResult[] = [];
    for (const { request, response, failure, files = [] } of plan.inputs) {
      const input = {
        request: restoreRequest(request),
        response: response && restoreResponse(response),
        failure,
        readKnownFiles: () => [JSON.stringify(files)],
      };
      results.push(await callSpider(loaded, plan.settings, input, recorder));
    }
    return results;
  });
}
