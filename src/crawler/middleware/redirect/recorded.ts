/** Stored answers make sense only on the way through a gate that their run took, so a later run takes the same. */
import { nameLook, nameReader } from '../../model/dedupe-key.js';
import type { Fingerprints } from '../../model/fingerprint.js';
import type { QueuedRequest } from '../../model/queued-request.js';
import type { RunHistory } from '../../storage/history.js';
import type { DoneRequest } from '../../storage/tables.js';
import { buildRepeat, buildRestart } from './gates.js';
import type { AskedRequest } from './redirects.js';

/** Each redirect may take a look and a repeat. */
const MAX_STEPS = 64;

/** Whether a committed request is a step of the chain that began with a fingerprint. */
function isStepOf(history: RunHistory, step: DoneRequest, id: string): boolean {
  let request: DoneRequest | undefined = step;
  for (let left = MAX_STEPS; left > 0 && request !== undefined && request.fingerprint !== id; left--)
    request = history.requestAt(request.parent ?? -1);
  return request?.fingerprint === id;
}

/** Whether a run took a reader's chain as far as this redirect. The request may have failed then, or still be waiting. */
function hadRedirect(history: RunHistory, { request, fingerprint }: AskedRequest, reader: string): boolean {
  if (request.chain === undefined) return true;
  const look = history.toQueuedRequest(fingerprint, nameLook(reader, request));
  const made = look ?? history.toQueuedRequest(fingerprint, reader);
  if (typeof made !== 'object' || made.failure !== undefined) return false;
  return look !== undefined || isStepOf(history, made, request.chain.id);
}

/** What the first of some runs that had the same redirect did after it. Gives nothing if none had it. */
export function chooseAsRecorded(
  histories: readonly RunHistory[],
  fingerprints: Fingerprints,
  asked: AskedRequest,
  next: QueuedRequest,
): QueuedRequest | undefined {
  const { request } = asked;
  const id = next.chain?.id ?? '';
  // Two callbacks for one URL may have gone different ways. One that is new goes the way of any.
  const reader = nameReader(request);
  const listReaders = (run: RunHistory): string[] =>
    run.toQueuedRequest(id, reader) === undefined ? run.callbacksOf(id) : [reader];
  // An import's requests have no callback, and no chains to tell apart.
  const history = histories.find(
    (run) => run.beganChainAt(id) && listReaders(run).some((each) => each === '' || hadRedirect(run, asked, each)),
  );
  if (history === undefined) return undefined;
  const hadReader = history.toQueuedRequest(id, reader) !== undefined;
  const wasMade = (other: QueuedRequest | undefined): boolean => {
    if (other === undefined) return false;
    const fingerprint = fingerprints.ofRequest(other);
    return hadReader
      ? history.toQueuedRequest(fingerprint, reader) !== undefined
      : history.callbacksOf(fingerprint).length > 0;
  };
  return (
    [buildRepeat(request, next), buildRestart(next, 'restart'), buildRestart(next, 'tentative')].find(wasMade) ?? next
  );
}
