import { digestOf } from '../model/fingerprint.js';
import type { KeyValueState } from '../model/job-state.js';
import type { QueuedRequest } from '../model/queued-request.js';

const NO_DATA = 'none';

/** Who asked for a page first. */
export type FirstRequester = 'nobody' | 'link' | 'start';

/**
 * Start requests for one page with different data each get that page. The first is an ordinary request, which a link may
 * beat, and each other has a `dataKey`. `firstData` holds a digest of the first one's data.
 */
export function withDataKey(
  start: QueuedRequest,
  fingerprint: string,
  holder: FirstRequester,
  firstData: KeyValueState<string>,
): QueuedRequest {
  // Most start requests are like this, and cost no note.
  if (holder === 'nobody' && start.data === undefined) return start;
  const key = `${fingerprint} ${start.callback}`;
  const dataKey = start.data === undefined ? NO_DATA : digestOf(start.data);
  const first = holder === 'nobody' ? undefined : (firstData.get(key) ?? (holder === 'start' ? NO_DATA : undefined));
  if (first === undefined) firstData.set(key, dataKey);
  return dataKey === (first ?? dataKey) ? start : { ...start, dataKey };
}
