/** What a crawl on one machine does about the state that its callbacks keep. */
import { FieldWatch } from '../executor/thread-fields.js';
import type { Claim, JobState } from '../model/job-state.js';
import type { QueuedRequest } from '../model/queued-request.js';
import { Spider } from '../spider/spider.js';
import { GroupCommit } from './group-commit.js';
import type { Job } from './job.js';
import { SpiderState } from './spider-state.js';

/** The topic of the notes whose keys name what a `parallel` spider has changed. */
export const CHANGED_STATE = 'changed';

export interface StateKeeper {
  readonly run: GroupCommit['run'];
  readonly mustCommit: (claim: Claim) => boolean;
  watchStarts(starts: AsyncIterable<QueuedRequest>): AsyncIterable<QueuedRequest>;
  /** Call once the engine has stopped. */
  finish(): void;
}

/** Restores the open spider's fields, or throws if that can't be done. */
export function keepState({ loaded: { spider }, signals }: Job, jobState: JobState, workFolder: string): StateKeeper {
  const shared = spider.parallel ? new FieldWatch(spider) : undefined;
  const state = new SpiderState(spider, jobState, workFolder, (line) => signals.emit('note', line));
  state.restore();
  const group = new GroupCommit(state, spider.middleware.length > 0);
  return {
    run: (claim, isWanted, callback) => group.run(claim, isWanted, callback),
    mustCommit: (claim) => group.mustCommit(claim),
    watchStarts: (starts) => (spider.start === Spider.prototype.start ? starts : group.watchStarts(starts)),
    finish() {
      group.finish();
      for (const name of shared?.look() ?? []) jobState.notes(CHANGED_STATE).set(name, true);
      state.close();
    },
  };
}
