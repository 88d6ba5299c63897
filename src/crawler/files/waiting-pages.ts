/** The pages whose callbacks have run, and which are not yet committed. */
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { deserialize, serialize } from 'node:v8';
import type { BodyBudget } from '../downloader/body/budget.js';
import type { MiddlewareContext } from '../middleware/middleware.js';
import { buildDedupeKey } from '../model/dedupe-key.js';
import type { CallbackOutput } from '../model/executor.js';
import { digestOf } from '../model/fingerprint.js';
import type { Claim, KeyValueState } from '../model/job-state.js';
import { RunCipher } from '../storage/run-cipher.js';

/** What an output takes in the heap, for each byte that it takes when it is saved. */
const HEAP_PER_BYTE = 4;
/** After a resume, the pages that wait for a saved one may leave the engine no room to claim it. */
const UNCLAIMED_MS = 10_000;

export interface WaitingParts extends Pick<MiddlewareContext, 'signals' | 'store' | 'run' | 'jobState'> {
  /** Whether the claim's callback has changed the spider's state. */
  readonly hasChangedState?: (claim: Claim) => boolean;
  /** Counts a waiting output in place of its page's body, so that no more pages start while they fill the memory. */
  readonly bodies?: BodyBudget;
}

interface SavedOutput {
  readonly encrypted: string;
  /** Rises with each callback. */
  readonly order: number;
  readonly hasChanged: boolean;
}

/** A page's place in the order of commits. */
export interface CommitTurn {
  readonly before: readonly Promise<void>[];
  /** Call once the page has its output, or is left for a resume. */
  readonly end: () => void;
}

function nameClaim({ fingerprint, request }: Claim): string {
  return digestOf(`${fingerprint} ${buildDedupeKey(request)}`);
}

/**
 * A crawl saves each waiting output, since a resume must not run a callback whose changes of state are saved. A reparse
 * runs callbacks in the order of the commits, so no page may overtake one with which it shares such a change.
 */
export class WaitingPages {
  private readonly saved: KeyValueState<SavedOutput>;
  private readonly savedNames: Set<string> = new Set();
  private readonly cipher: RunCipher;
  private readonly unended: Set<Promise<void>> = new Set();
  /** The last waiting page whose callback changed the spider's state. */
  private lastChange: Promise<void> | undefined;
  /** The turns of the saved pages that have not been claimed again. */
  private readonly reserved: Map<string, { readonly turn: CommitTurn; readonly timer: NodeJS.Timeout }> = new Map();
  private nextOrder: number = 0;
  private isListening: boolean = false;

  constructor(private readonly parts: WaitingParts) {
    const { jobState, store, run } = parts;
    this.saved = jobState.notes('waiting');
    this.cipher = new RunCipher(join(store.workFolderOf(run), 'waiting.key'));
    const pages = Array.from(this.saved.entries(), ([name, { order, hasChanged }]) => ({ name, order, hasChanged }));
    const keepsOrder = pages.some(({ hasChanged }) => hasChanged);
    for (const { name, order } of pages.toSorted((a, b) => a.order - b.order)) {
      this.savedNames.add(name);
      this.nextOrder = order + 1;
      const turn = this.takeTurn(keepsOrder ? [...this.unended] : [], keepsOrder);
      this.reserved.set(name, { turn, timer: setTimeout(turn.end, UNCLAIMED_MS) });
    }
  }

  /** The output that a claim had when the crawl last stopped, if it was waiting. */
  findSaved(claim: Claim): CallbackOutput | undefined {
    const saved = this.reserved.size > 0 ? this.saved.get(nameClaim(claim)) : undefined;
    return saved && (deserialize(this.cipher.decrypt(saved.encrypted)) as CallbackOutput);
  }

  /** Gives nothing for an output that can be committed at once. Call it in the turn in which the callback ends. */
  enter(claim: Claim, output: CallbackOutput): CommitTurn | undefined {
    if (output.waiting === undefined && this.unended.size === 0 && this.reserved.size === 0) return undefined;
    const name = nameClaim(claim);
    const reserved = this.reserved.get(name);
    const hasChanged = this.parts.hasChangedState?.(claim) === true;
    const follows = output.isPage === true && this.lastChange !== undefined ? [this.lastChange] : [];
    const before = hasChanged ? [...this.unended] : follows;
    if (output.waiting === undefined && before.length === 0 && reserved === undefined) return undefined;
    if (this.parts.run.kind === 'crawl') this.save(claim, name, output, hasChanged);
    clearTimeout(reserved?.timer);
    this.reserved.delete(name);
    return reserved?.turn ?? this.takeTurn(before, hasChanged);
  }

  stop(): void {
    for (const { timer } of this.reserved.values()) clearTimeout(timer);
  }

  private takeTurn(before: readonly Promise<void>[], hasChanged: boolean): CommitTurn {
    let end!: () => void;
    const ended: Promise<void> = new Promise<void>((resolve) => (end = resolve))
      // The engine has committed the page by the next turn of the event loop.
      .then(() => setImmediate())
      .then(() => {
        this.unended.delete(ended);
        if (this.lastChange === ended) this.lastChange = undefined;
      });
    this.unended.add(ended);
    if (hasChanged) this.lastChange = ended;
    return { before, end };
  }

  private save(claim: Claim, name: string, output: CallbackOutput, hasChanged: boolean): void {
    const { signals, bodies } = this.parts;
    // From the first waiting page on, so that other runs pay nothing.
    if (!this.isListening) signals.on('committing', (committed) => this.forget(committed));
    this.isListening = true;
    const bytes = serialize(output);
    bodies?.hold(claim, bytes.length * HEAP_PER_BYTE);
    if (this.savedNames.has(name)) return;
    this.savedNames.add(name);
    this.saved.set(name, { encrypted: this.cipher.encrypt(bytes), order: this.nextOrder++, hasChanged });
  }

  private forget(claim: Claim): void {
    if (this.savedNames.size > 0 && this.savedNames.delete(nameClaim(claim)))
      this.saved.set(nameClaim(claim), undefined);
  }
}
