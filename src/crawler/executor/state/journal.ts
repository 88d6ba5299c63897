/** Saves what the spider's code puts in its fields and variables, in the job state, and gives it back at a resume. */
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { messageOf, UsageError } from '../../../util/errors.js';
import type { JobState, KeyValueState } from '../../model/job-state.js';
import type { Spider } from '../../spider/spider.js';
import { RunCipher } from '../../storage/run-cipher.js';
import { holdsOnlyData, isAtom, isPlain } from './containers.js';
import { findFields, isField, type SpiderFields } from './fields.js';
import { applyChange, findLost, restored, type Saved, type SavedContainer, type StateChange } from './saved.js';
import { MAX_COMPARED, StateTracker } from './tracker.js';

/** So that the notes' keys sort as numbers. */
const KEY_DIGITS = 12;
/** The journal is written anew once it has grown by its first entry's size and this much. */
const SLACK_BYTES = 64 * 1024;
/** Thorough looks, which also find a change made through a reference from elsewhere, take this share of the time. */
const THOROUGH_SHARE = 1 / 20;

/** The other is middleware, as a rule. It makes what it needs by itself, so what it alone has lost is no loss. */
export type Writer = 'start' | 'callback' | 'other';

interface Entry {
  readonly changes: readonly StateChange[];
  /** Each field that has changed, and by whom. Only in an entry at which that is news. */
  readonly writers?: Map<string, Set<Writer>>;
  /** Why the saved state is out of step with the commits, until a later entry. */
  readonly refusal?: string;
}

function describeLost(name: string, saved: Saved): string {
  return (
    `${name} was given ${findLost(saved)}, which can't be saved. ` +
    'Keep only data in the fields that callbacks set, and make clients in open().'
  );
}

function describeOversized(name: string): string {
  return (
    `${name} has over ${MAX_COMPARED.toLocaleString('en')} entries in arrays and objects, too many to save with ` +
    'each page. Keep them in a Map or a Set, which may have any size.'
  );
}

export class StateJournal {
  /** Whether there is any variable to save, beside the fields. */
  readonly hasVariables: boolean;
  private readonly fields: SpiderFields;
  /** What the constructor and `open()` left. */
  private readonly opened: Record<string, unknown>;
  /** The variables that hold more than data. The module makes them anew. */
  private readonly clients: readonly string[];
  private readonly tracker: StateTracker;
  private readonly journal: KeyValueState<string>;
  private readonly cipher: RunCipher;
  private readonly reported: Set<string> = new Set();
  private writers: Map<string, Set<Writer>> = new Map();
  private changes: StateChange[] = [];
  private refusal: string | undefined;
  /** A field that changes, and that the last look left out. */
  private skipped: string | undefined;
  private thoroughAt: number = 0;
  private isRewriteDue: boolean = false;
  private firstKey: number = 0;
  private nextKey: number = 0;
  private spareBytes: number = 0;

  /** The spider is open, and none of its callbacks has run. */
  constructor(
    spider: Spider,
    private readonly jobState: JobState,
    workFolder: string,
    private readonly onNote: (line: string) => void,
  ) {
    this.fields = findFields(spider);
    this.opened = this.fields.read();
    const variables = Object.keys(this.opened).filter((name) => !isField(name));
    this.clients = variables.filter((name) => !holdsOnlyData(this.opened[name]));
    this.hasVariables = variables.length > this.clients.length;
    this.tracker = new StateTracker(spider, () => this.fields.read());
    this.journal = jobState.notes('state');
    this.cipher = new RunCipher(join(workFolder, 'state.key'));
  }

  get hasUnsaved(): boolean {
    return this.changes.length > 0 || this.skipped !== undefined;
  }

  /** Throws if the fields can't be put back as they were at the last commit. */
  restore(): void {
    const saved: SavedContainer = { kind: 'record', entries: new Map() };
    const hasAllStarts = this.jobState.notes('starts').get('done') === true;
    const refuse = (reason: string): void => {
      if (this.jobState.pending > 0 || !hasAllStarts)
        throw new UsageError(`This crawl can't be resumed: ${reason} --fresh starts a new crawl.`);
    };
    try {
      this.readJournal(saved);
    } catch (error) {
      return refuse(`the spider's saved fields can't be read (${messageOf(error)}).`);
    }
    if (this.refusal !== undefined) refuse(this.refusal);
    const isLost = (name: string): boolean => findLost(saved.entries.get(name)) !== undefined;
    const isLive = (name: string, value: unknown): boolean =>
      typeof value === 'object' && value !== null && !isAtom(value) && (this.clients.includes(name) || !isPlain(value));
    const hasClient = Object.entries(this.opened).some(
      ([name, value]) => !isField(name) && (isLost(name) || isLive(name, value)),
    );
    for (const [name, writers] of this.writers) {
      const value = saved.entries.get(name);
      const isOthers = writers.size === 1 && writers.has('other');
      if (!hasAllStarts && writers.has('start')) {
        // It will run again from its beginning, and must find the field as it did the first time.
        if (writers.has('callback')) refuse(`start() had not ended, and both it and a callback changed ${name}.`);
        this.writers.delete(name);
      } else if (isField(name)) {
        if (!isLost(name)) this.fields.write(name, restored(value, this.opened[name]));
        else if (!isOthers && !this.isMadeByOpenNow(name, value)) refuse(describeLost(name, value));
      } else if (!(name in this.opened)) this.writers.delete(name);
      else if (isOthers || isLost(name) || this.clients.includes(name) || (hasClient && typeof value === 'boolean')) {
        // A flag may say that the client is connected.
        this.onNote(`The variable ${name} starts anew, as it seems to belong to a client, a cache or middleware.`);
        this.writers.delete(name);
      } else if (!this.restoreVariable(name, value))
        refuse(`the spider changed ${name}, which another file declares. Keep such state in a field of the spider.`);
    }
    if (this.writers.size > 0) this.tracker.look(true);
    this.isRewriteDue = true;
  }

  /** Takes note of what has changed since the last call. */
  look(writer: Writer, isThorough: boolean = writer === 'callback' && performance.now() >= this.thoroughAt): void {
    const startedAt = performance.now();
    const isSaved = (name: string): boolean => this.writers.has(name) && !this.clients.includes(name);
    const skipped = isThorough ? undefined : [...this.tracker.oversized].find(isSaved);
    for (const change of this.tracker.look(isThorough)) {
      const name = change[0][0] as string;
      const writers = this.writers.get(name) ?? new Set();
      // A field's first change saves all of it, since open() may give it another value next time.
      if (!writers.has(writer)) this.isRewriteDue = true;
      this.writers.set(name, writers.add(writer));
      this.changes.push(change);
      if (writer !== 'other' && isField(name) && findLost(change[1]) !== undefined)
        this.report(name, `If this crawl stops now, it can't be resumed: ${describeLost(name, change[1])}`);
    }
    if (isThorough) this.thoroughAt = startedAt + (performance.now() - startedAt) / THOROUGH_SHARE;
    if (skipped !== undefined)
      this.report(skipped, `If this crawl is killed, it may not be resumed: ${describeOversized(skipped)}`);
    this.skipped = skipped;
  }

  /** What is committed in this turn of the event loop shares a transaction with the changes. */
  save(given: string | undefined): void {
    const refusal = given ?? (this.skipped && describeOversized(this.skipped));
    this.skipped = undefined;
    if (!this.hasUnsaved && refusal === this.refusal) return;
    const isRewrite = this.isRewriteDue || this.spareBytes < 0;
    const { writers } = this;
    const changes = isRewrite ? Array.from(writers.keys(), (name) => this.tracker.whole(name)) : this.changes;
    for (const [path, saved] of changes)
      if (path.length === 1 && typeof saved === 'object' && saved?.kind === 'lost')
        saved.fillsGap = (this.opened[path[0] as string] ?? null) === null;
    const text = this.cipher.encrypt(serialize({ changes, refusal, writers: isRewrite ? writers : undefined }));
    while (isRewrite && this.firstKey < this.nextKey) this.write(this.firstKey++, undefined);
    this.write(this.nextKey++, text);
    this.spareBytes = isRewrite ? text.length + SLACK_BYTES : this.spareBytes - text.length;
    this.changes = [];
    this.refusal = refusal;
    this.isRewriteDue = false;
  }

  private report(name: string, line: string): void {
    if (!this.reported.has(name)) this.onNote(line);
    this.reported.add(name);
  }

  private restoreVariable(name: string, saved: Saved): boolean {
    try {
      this.fields.write(name, restored(saved, this.opened[name]));
      return true;
    } catch {
      return false;
    }
  }

  private write(key: number, text: string | undefined): void {
    this.journal.set(String(key).padStart(KEY_DIGITS, '0'), text);
  }

  private readJournal(saved: SavedContainer): void {
    for (const [key, text] of this.journal.entries()) {
      if (this.nextKey === 0) this.firstKey = Number(key);
      this.nextKey = Number(key) + 1;
      const entry = deserialize(this.cipher.decrypt(text)) as Entry;
      for (const change of entry.changes) applyChange(saved, change);
      this.writers = entry.writers ?? this.writers;
      this.refusal = entry.refusal;
    }
  }

  /** A callback made a client where there was none, and the spider has since been changed to make it in `open()`. */
  private isMadeByOpenNow(name: string, saved: Saved): boolean {
    const isClient = typeof saved === 'object' && saved?.kind === 'lost' && saved.fillsGap === true;
    return isClient && (this.opened[name] ?? null) !== null;
  }
}
