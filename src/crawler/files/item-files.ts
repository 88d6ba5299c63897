/** Holds a page's output back until the files that its items name are fetched. */
import type { DownloadedFile } from '../../document/page/download.js';
import type { InlineExecutor } from '../executor/inline-executor.js';
import { UNWATCHED, type Watch } from '../executor/quarantine.js';
import { FetchError, Postponed } from '../model/errors.js';
import type { CallbackOutput, WaitingItems } from '../model/executor.js';
import type { Claim } from '../model/job-state.js';
import type { FilesContext, RunFiles } from './run-files.js';
import { type CommitTurn, WaitingPages, type WaitingParts } from './waiting-pages.js';

const FILES_AT_ONCE_PER_PAGE = 64;

export interface ItemFilesParts extends FilesContext, WaitingParts {
  /** Runs the spider's transforms and schema, once an item has its files. */
  readonly executor: InlineExecutor;
  readonly watch?: Watch;
}

/**
 * A waiting page keeps its place among the engine's work, which bounds the items in memory. Its files wait only for
 * their hosts' leases, so they never need such a place themselves.
 */
export class ItemFiles {
  private readonly pages: WaitingPages;
  private files: Promise<RunFiles> | undefined;
  private readonly stops: Set<(error: Postponed) => void> = new Set();
  private isStopped: boolean = false;

  constructor(private readonly parts: ItemFilesParts) {
    this.pages = new WaitingPages(parts);
  }

  /** The output that a claim had when the crawl last stopped, if it was waiting. */
  findSaved(claim: Claim): CallbackOutput | undefined {
    return this.pages.findSaved(claim);
  }

  /** Gives the output to commit, or nothing if that is `output` itself. Call it in the turn in which the callback ends. */
  complete(claim: Claim, output: CallbackOutput): Promise<CallbackOutput> | undefined {
    const turn = this.pages.enter(claim, output);
    return turn && this.fill(claim, output, turn).finally(turn.end);
  }

  /** Leaves the waiting pages for a resume, since a download may take an hour. */
  stop(): void {
    this.isStopped = true;
    this.pages.stop();
    for (const stop of this.stops) stop(new Postponed());
  }

  /** Resolves once no file is being written. Close the downloader's chain first. */
  async settled(): Promise<void> {
    await (await this.files)?.close();
  }

  private async fill(claim: Claim, output: CallbackOutput, { before }: CommitTurn): Promise<CallbackOutput> {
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
