/**
 * The server's end of one reader. Readers are processes and not threads, because a process that is killed leaves no
 * lock, open transaction or claim on the store behind.
 */
import { type ChildProcess, fork } from 'node:child_process';
import { listStoreUsers } from '../../crawler/storage/process-registry.js';
import { ownFile } from '../../util/own-files.js';
import type { AnswerLine } from './protocol.js';
import type { Asked, InspectedProject, ReaderOrder } from './reader-messages.js';

/** How long a reader has to drop a question that nobody waits for. */
const CANCEL_MS = 500;
const PRUNE_POLL_MS = 200;

export interface Asking {
  readonly signal: AbortSignal;
  /** The reader is killed if it says nothing for this long. */
  readonly patienceMs: number | undefined;
  /** What a message should blame for that. */
  readonly culprit: string;
  readonly onPartial: (line: AnswerLine) => void;
}

function isBeingPruned(dataDir: string): boolean {
  try {
    return listStoreUsers(dataDir).some(({ purpose }) => purpose === 'prune');
  } catch {
    // The reader meets the same fault, and tells of it.
    return false;
  }
}

export class ReaderProcess {
  /** Gives how the process ended. */
  readonly ended: Promise<string>;
  isAlive: boolean = true;
  private readonly child: ChildProcess;
  private onEnd: ((cause: string) => void) | undefined;

  constructor(private readonly project: InspectedProject) {
    this.child = fork(ownFile('dist/threads/ui-reader.cjs'), {
      cwd: project.workingFolder,
      stdio: 'ignore',
      execArgv: [],
    });
    this.ended = new Promise<string>((resolve) =>
      this.child
        .on('exit', (status, signal) => resolve(signal ?? `status ${status}`))
        .on('error', ({ message }) => resolve(message)),
    ).then((cause) => {
      this.isAlive = false;
      this.onEnd?.(cause);
      return cause;
    });
    this.tell({ kind: 'open', project });
  }

  kill(): void {
    this.isAlive = false;
    this.child.kill('SIGKILL');
  }

  /** Gives the last line, which is the whole answer or an error. */
  ask(asked: Asked, { signal, patienceMs, culprit, onPartial }: Asking): Promise<AnswerLine> {
    return new Promise((resolve) => {
      const end = (line: AnswerLine): void => {
        for (const timer of [silence, grace, pruneWatch]) clearTimeout(timer);
        this.child.off('message', onMessage);
        this.onEnd = undefined;
        signal.removeEventListener('abort', onAbort);
        resolve(line);
      };
      const fail = (message: string, isTransient: boolean = false): void => {
        this.kill();
        end({ kind: 'error', message, isTransient });
      };
      const onMessage = (line: AnswerLine): void => {
        if (line.kind === 'whole' || line.kind === 'error') return end(line);
        silence?.refresh();
        onPartial(line);
      };
      const onAbort = (): void => {
        this.tell({ kind: 'cancel' });
        grace = setTimeout(fail, CANCEL_MS, 'It was cancelled.');
      };
      let grace: NodeJS.Timeout | undefined;
      const silence =
        patienceMs === undefined
          ? undefined
          : setTimeout(fail, patienceMs, `${culprit} gave no answer in ${patienceMs / 1000} seconds, and was stopped.`);
      const pruneWatch = setInterval(() => {
        if (isBeingPruned(this.project.dataDir)) fail('The store is being pruned.', true);
      }, PRUNE_POLL_MS);
      this.onEnd = (cause) => fail(`${culprit} ended the process that ran it (${cause}).`);
      this.child.on('message', onMessage);
      signal.addEventListener('abort', onAbort);
      this.tell({ kind: 'ask', ...asked });
    });
  }

  private tell(order: ReaderOrder): void {
    // If it has died, its exit tells.
    if (this.child.connected) this.child.send(order, () => {});
  }
}
