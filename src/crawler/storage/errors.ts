import { messageOf, WeirError } from '../../util/errors.js';

/** The store can't be read or written. The run stops, and what it committed stays. */
export class StoreError extends WeirError {
  override name: string = 'StoreError';
}

/** A process in another container has the store open under this one's id. Nothing has been read or written. */
export class ProcessIdClash extends StoreError {
  constructor(folder: string) {
    super(
      `The store in ${folder} is in use by a process in another container that has the same id as this one, ` +
        `${process.pid}, and LMDB can't tell the two apart. Wait for it to end, give this one a dataDir of its own, ` +
        'or let the containers share process ids, as with docker run --pid=container:NAME.',
    );
  }
}

/** lmdb reports a write that the disk took only in part as an I/O error. */
const LACK_OF_SPACE = /no space|ENOSPC|quota|too large|EFBIG|input\/output/i;

export function storeError(folder: string, cause: unknown): WeirError {
  if (cause instanceof WeirError) return cause;
  const [message, pageDetails] = messageOf(cause).split(': Attempting to write page');
  // lmdb has printed these details itself, and has not ended its line.
  if (pageDetails !== undefined) process.stderr.write('\n');
  const advice = LACK_OF_SPACE.test(message) ? ' The disk may be full.' : '';
  return new StoreError(`Can't write to the store in ${folder}: ${message}.${advice}`, { cause });
}

export function pagesElsewhere(run: { id: number; spider: string; hasPagesOutside?: boolean }): StoreError {
  const { id, spider, hasPagesOutside } = run;
  return new StoreError(
    hasPagesOutside === true
      ? `Run ${id} of "${spider}" keeps its pages in a keyv store, and the pageStore setting names none. Set it as it was for that run.`
      : `Run ${id} of "${spider}" keeps its pages in dataDir, and the pageStore setting names another place. Add -s pageStore=none.`,
  );
}
