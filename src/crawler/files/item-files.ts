/** Holds a page's output back until the files that its items name are fetched. */
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import type { DownloadedFile } from '../../document/page/download.js';
import type { BodyBudget } from '../downloader/body/budget.js';
import type { InlineExecutor } from '../executor/inline-executor.js';
import { UNWATCHED, type Watch } from '../executor/quarantine.js';
import { buildDedupeKey } from '../model/dedupe-key.js';
import { FetchError, Postponed } from '../model/errors.js';
import type { CallbackOutput, WaitingItems } from '../model/executor.js';
import { digestOf } from '../model/fingerprint.js';
import type { Claim, KeyValueState } from '../model/job-state.js';
import { RunCipher } from '../storage/run-cipher.js';
import type { FilesContext, RunFiles } from './run-files.js';

const FILES_AT_ONCE_PER_PAGE = 64;
/** What an output takes in the heap, for each byte that it takes when it is saved. */
const HEAP_PER_BYTE = 4;

function nameClaim({ fingerprint, request }: Claim): string {
  return digestOf(`${fingerprint} ${buildDedupeKey(request)}`);
}

export interface ItemFilesParts extends FilesContext {
  /** Runs the spider's transforms and schema, once an item has its files. */
  readonly executor: InlineExecutor;
  readonly watch?: Watch;
  /** Whether the claim's callback has changed the spider's state. */
  readonly hasChangedState?: (claim: Claim) => boolean;
  /** Counts a waiting output in place of its page's body, so that no more pages start while they fill the memory. */
  readonly bodies?: BodyBudget;
}

/**
 * A waiting page keeps its place among the engine's work, which bounds the items in memory. Its files wait only for
 * their hosts' leases, so they never need such a place themselves.
 */
export class ItemFiles {
  /** A crawl's waiting outputs. A resume must not run a callback whose changes are saved. */
  private readonly saved: KeyValueState<string>;
  private readonly savedNames: Set<string>;
  private readonly cipher: RunCipher;
  private readonly waiting: Set<Promise<unknown>> = new Set();
  /** The last waiting page whose callback changed the spider's state. */
  private lastChange: Promise<unknown> | undefined;
  private files: Promise<RunFiles> | undefined;
  private readonly stops: Set<(error: Postponed) => void> = new Set();
  private isListening: boolean = false;
  private isStopped: boolean = false;

  constructor(private readonly parts: ItemFilesParts) {
    const { jobState, store, run } = parts;
    this.saved = jobState.notes('waiting');
    this.savedNames = new Set(Array.from(this.saved.entries(), ([name]) => name));
    this.cipher = new RunCipher(join(store.workFolderOf(run), 'waiting.key'));
  }

  /** The output that a claim had when the crawl last stopped, if it was waiting. */
  findSaved(claim: Claim): CallbackOutput | undefined {
    const saved = this.isSaved(claim) ? this.saved.get(nameClaim(claim)) : undefined;
    return saved === undefined ? undefined : (deserialize(this.cipher.decrypt(saved)) as CallbackOutput);
  }

  /**
   * Gives the output to commit, or nothing if that is `output` itself. Call it in the turn in which the callback ends.
   * A reparse runs callbacks in the order of the commits, so no page overtakes one with which it shares a change of state.
   */
  complete(claim: Claim, output: CallbackOutput): Promise<CallbackOutput> | undefined {
    if (output.waiting === undefined && this.waiting.size === 0 && this.savedNames.size === 0) return undefined;
    const hasChanged = this.parts.hasChangedState?.(claim) === true;
    const follows = output.isPage === true && this.lastChange !== undefined ? [this.lastChange] : [];
    const before = hasChanged ? [...this.waiting] : follows;
    if (output.waiting === undefined && before.length === 0 && !this.isSaved(claim)) return undefined;
    this.listen();
    this.save(claim, output);
    const completed = this.fill(claim, output, before);
    // The engine has committed it by the next turn.
    const ended = completed
      .catch(() => {})
      .then(() => new Promise((resolve) => setImmediate(resolve)))
      .then(() => {
        this.waiting.delete(ended);
        if (this.lastChange === ended) this.lastChange = undefined;
      });
    this.waiting.add(ended);
    if (hasChanged) this.lastChange = ended;
    return completed;
  }

  /** Leaves the waiting pages for a resume, since a download may take an hour. */
  stop(): void {
    this.isStopped = true;
    for (const stop of this.stops) stop(new Postponed());
  }

  /** Resolves once no file is being written. Close the downloader's chain first. */
  async settled(): Promise<void> {
    await (await this.files)?.close();
  }

  /** From the first waiting page on, so that other runs pay nothing. */
  private listen(): void {
    if (this.isListening) return;
    this.isListening = true;
    this.parts.signals.on('committing', (claim) => {
      if (this.savedNames.size > 0 && this.savedNames.delete(nameClaim(claim)))
        this.saved.set(nameClaim(claim), undefined);
    });
  }

  private save(claim: Claim, output: CallbackOutput): void {
    const { run, bodies } = this.parts;
    if (run.kind !== 'crawl') return;
    const bytes = serialize(output);
    bodies?.hold(claim, bytes.length * HEAP_PER_BYTE);
    if (this.isSaved(claim)) return;
    this.savedNames.add(nameClaim(claim));
    this.saved.set(nameClaim(claim), this.cipher.encrypt(bytes));
  }

  private isSaved(claim: Claim): boolean {
    return this.savedNames.size > 0 && this.savedNames.has(nameClaim(claim));
  }

  private async fill(claim: Claim, output: CallbackOutput, before: Promise<unknown>[]): Promise<CallbackOutput> {
    const { executor, watch = UNWATCHED } = this.parts;
    const { waiting } = output;
    const fetched = waiting === undefined ? Promise.resolve([]) : this.fetchAll(claim, output, waiting);
    const [files] = await this.unlessStopped(Promise.all([fetched, ...before]));
    if (waiting === undefined) return output;
    return watch(claim, () => executor.complete(claim.request, output, waiting, files)).catch((error: unknown) => {
      // A transform has killed the process too often.
      if (error instanceof FetchError) return { items: [], requests: [], failure: error.toFailure(claim.request.url) };
      throw error;
    });
  }

  private unlessStopped<Result>(work: Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.isStopped) reject(new Postponed());
      this.stops.add(reject);
      void work.then(resolve, reject).finally(() => this.stops.delete(reject));
    });
  }

  private async fetchAll(claim: Claim, output: CallbackOutput, waiting: WaitingItems): Promise<DownloadedFile[]> {
    const files = await (this.files ??= import('./run-files.js').then(({ RunFiles }) => new RunFiles(this.parts)));
    const owner = { claim, url: claim.request.url, referrerPolicy: output.referrerPolicy };
    const results: DownloadedFile[] = [];
    const unasked = waiting.files.entries();
    const work = async (): Promise<void> => {
      for (const [index, file] of unasked) {
        if (this.isStopped) throw new Postponed();
        results[index] = await files.obtain(file, owner);
      }
    };
    await Promise.all(Array.from({ length: Math.min(FILES_AT_ONCE_PER_PAGE, waiting.files.length) }, work));
    return results;
  }
}
