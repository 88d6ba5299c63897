/** Notices a forgotten `yield`, which would otherwise end a crawl early without a word. */
import type { MadeRequests } from '../../document/page/content.js';
import type { CallbackOutput } from '../model/executor.js';
import type { Notice } from '../model/response.js';

const LABEL = "whose callback made requests that it didn't yield";

/** The first call none of whose requests were yielded. A spider may leave some out, or want only their URLs. */
export function unyieldedNotices(made: readonly MadeRequests[], outcome: CallbackOutput): Notice[] {
  const { requests: queued, dropped = 0 } = outcome;
  if (dropped > 0 || made.reduce((sum, { requests }) => sum + requests.length, 0) === queued.length) return [];
  const yielded = new Set(queued.map(({ url }) => url));
  const unyielded = made.filter(({ requests }) => requests.length > 0 && !requests.some(({ url }) => yielded.has(url)));
  if (unyielded.length === 0) return [];
  const output = JSON.stringify([outcome.items, outcome.invalid, queued.map(({ data }) => data)]);
  // One search for each kind of call, so that a listing that puts every link in an item stays linear.
  for (const [call, { requests }] of new Map(unyielded.toReversed().map((each) => [each.call, each]))) {
    const [{ url }] = requests;
    if (output.includes(url)) continue;
    const advice = `write ${call === 'followAll' ? 'yield*' : 'yield'} before the call`;
    return [
      { label: LABEL, message: `${call}() made a request for ${url}, which wasn't yielded. To send it, ${advice}.` },
    ];
  }
  return [];
}
