/** The pool of readers. It keeps a few ready, since one takes longer to start than most questions take to answer. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { listStoreUsers } from '../../crawler/storage/process-registry.js';
import type { AnswerLine, Question } from './protocol.js';
import { type Asking, ReaderProcess } from './reader.js';
import type { Asked, InspectedProject } from './reader-messages.js';

/** The selector bench asks two questions at once, while a third may be dropping the last keystroke's. */
const KEPT_READERS = 3;
const MOST_READERS = 6;
/** A question waits this long for a busy reader before another is started. */
const WAIT_MS = 150;
const START_MS = 60_000;
/** These run the spider's callbacks, whose state and timers must not reach the next question. */
const RUNS_CODE: readonly string[] = ['origins', 'repair'] satisfies Question[];
/** These take as long as the run is large, and report no progress. */
const UNTIMED: readonly string[] = ['changes', 'repair'] satisfies Question[];

/** Changes when a file is saved that may hold settings. */
function stampSources(root: string): string {
  const folder = join(root, 'spiders');
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  const files = [join(root, 'weir.config.ts'), ...names.map((name) => join(folder, name))];
  return files.map((file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs).join();
}

export class Readers {
  /** Each with the stamp of the sources that it may have loaded. */
  private readonly stamps: Map<ReaderProcess, string> = new Map();
  private readonly idle: ReaderProcess[] = [];
  private readonly waiting: ((reader: ReaderProcess | AnswerLine) => void)[] = [];
  private stamp: string;
  private preparing: number = 0;
  /** The run whose page was shown last. New readers load its spider before they are given a question. */
  private run: string | undefined;
  private isClosed: boolean = false;

  constructor(
    private readonly project: InspectedProject,
    private readonly patienceMs: number,
  ) {
    this.stamp = stampSources(project.root);
    this.start();
  }

  /** Gives the last line, which is the whole answer or an error. */
  async ask(asked: Asked, signal: AbortSignal, onPartial: Asking['onPartial']): Promise<AnswerLine> {
    const { question, parameters } = asked;
    this.dropOutdated();
    const reader = await this.take();
    if (!(reader instanceof ReaderProcess)) return reader;
    if (signal.aborted) {
      this.release(reader);
      return { kind: 'error', message: 'It was cancelled.' };
    }
    const runsCode = RUNS_CODE.includes(question);
    const culprit = runsCode ? "The spider's code" : 'query' in parameters ? 'The query' : 'Reading the project';
    const patienceMs = UNTIMED.includes(question) ? undefined : this.patienceMs;
    const last = await reader.ask(asked, { signal, patienceMs, culprit, onPartial });
    if (runsCode) reader.kill();
    if (question === 'page' && last.kind === 'whole' && parameters.run !== this.run) {
      this.run = parameters.run;
      for (const other of this.idle.splice(0)) void this.prepare(other);
    }
    this.release(reader);
    if (this.run !== undefined) for (let left = KEPT_READERS - this.size; left > 0; left--) this.start();
    return last;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    for (const give of this.waiting.splice(0)) give({ kind: 'error', message: 'The inspector has stopped.' });
    for (const reader of this.stamps.keys()) reader.kill();
    await Promise.all(Array.from(this.stamps.keys(), ({ ended }) => ended));
    // This removes the file of a reader that was killed while it had the store open.
    listStoreUsers(this.project.dataDir);
  }

  private get size(): number {
    return [...this.stamps.keys()].filter(({ isAlive }) => isAlive).length;
  }

  private dropOutdated(): void {
    const stamp = stampSources(this.project.root);
    if (stamp === this.stamp) return;
    [this.stamp, this.run] = [stamp, undefined];
    for (const reader of this.idle.splice(0)) reader.kill();
  }

  /** Or gives why no reader could start. */
  private async take(): Promise<ReaderProcess | AnswerLine> {
    for (let reader = this.idle.pop(); reader !== undefined; reader = this.idle.pop())
      if (reader.isAlive) return reader;
    const grow = (): void => {
      if (this.preparing === 0 && this.size < MOST_READERS) this.start();
    };
    if (this.size === 0) grow();
    const timer = setInterval(grow, WAIT_MS).unref();
    return new Promise<ReaderProcess | AnswerLine>((resolve) => this.waiting.push(resolve)).finally(() =>
      clearInterval(timer),
    );
  }

  private release(reader: ReaderProcess): void {
    if (!reader.isAlive || this.stamps.get(reader) !== this.stamp) return reader.kill();
    const give = this.waiting.shift();
    if (give !== undefined) give(reader);
    else if (this.idle.length < KEPT_READERS) this.idle.push(reader);
    else reader.kill();
  }

  private start(): void {
    if (this.isClosed) return;
    const reader = new ReaderProcess(this.project);
    this.stamps.set(reader, this.stamp);
    void reader.ended.then(() => this.stamps.delete(reader));
    void this.prepare(reader);
  }

  private async prepare(reader: ReaderProcess): Promise<void> {
    if (!reader.isAlive) return;
    const { signal } = new AbortController();
    const asking = { signal, patienceMs: START_MS, culprit: 'Loading the project', onPartial: () => {} };
    this.preparing++;
    const last = await reader.ask({ question: 'prepare', parameters: { run: this.run ?? '' } }, asking);
    this.preparing--;
    if (reader.isAlive) this.release(reader);
    else this.waiting.shift()?.(last);
  }
}
