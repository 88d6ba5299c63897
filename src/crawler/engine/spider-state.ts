/** Saves what the spider's code puts in its fields, as a journal in the job state, and gives it back at a resume. */
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { messageOf, UsageError } from '../../util/errors.js';
import { fieldsOf } from '../executor/state/fields.js';
import {
  applyChange,
  type StateChange,
  findLost,
  restored,
  type Saved,
  type SavedContainer,
} from '../executor/state/saved.js';
import { type SpiderFields, StateTracker } from '../executor/state/tracker.js';
import type { JobState, KeyValueState } from '../model/interfaces.js';
import type { Spider } from '../spider/spider.js';
import { RunCipher } from '../storage/run-cipher.js';

/** So that the notes' keys sort as numbers. */
const KEY_DIGITS = 12;
/** The journal is written anew once it has grown by its first entry's size and this much. */
const SLACK_BYTES = 64 * 1024;

/** The other is middleware, as a rule. It makes what it needs by itself, so what it alone has lost is no loss. */
export type Writer = 'start' | 'callback' | 'other';

interface Entry {
  readonly changes: readonly StateChange[];
  /** Each field that has changed, and by whom. Only in an entry at which that is news. */
  readonly writers?: Map<string, Set<Writer>>;
  /** The URL of a callback that was still running, whose changes may be here although its page is not committed. */
  readonly unsettled?: string;
}

export class SpiderState {
  private readonly fields: Required<SpiderFields>;
  /** What the constructor and `open()` left. */
  private readonly opened: Record<string, unknown>;
  private readonly tracker: StateTracker;
  private readonly journal: KeyValueState<string>;
  private readonly cipher: RunCipher;
  private readonly reported: Set<string> = new Set();
  private writers: Map<string, Set<Writer>> = new Map();
  private changes: StateChange[] = [];
  private unsettled: string | undefined;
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
    this.fields = fieldsOf(spider);
    this.opened = this.fields.read();
    this.tracker = new StateTracker(spider, this.fields);
    this.journal = jobState.notes('state');
    this.cipher = new RunCipher(join(workFolder, 'state.key'));
  }

  get hasUnsaved(): boolean {
    return this.changes.length > 0;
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
    if (this.unsettled !== undefined)
      refuse(`its fields were saved while the callback for ${this.unsettled} was under way, and that never ended.`);
    for (const [name, writers] of this.writers) {
      // It will run again from its beginning, and must find the field as it did the first time.
      if (!hasAllStarts && writers.has('start')) {
        if (writers.has('callback')) refuse(`start() had not ended, and both it and a callback changed this.${name}.`);
        this.writers.delete(name);
        continue;
      }
      const value = saved.entries.get(name);
      const isLost = findLost(value) !== undefined;
      if (isLost && (this.isMadeByOpenNow(name, value) || (writers.size === 1 && writers.has('other')))) continue;
      if (isLost) refuse(this.describeLost(name, value));
      this.fields.write(name, restored(value, this.opened[name]));
    }
    if (this.writers.size > 0) this.tracker.look(true);
    this.isRewriteDue = true;
  }

  /** Takes note of what has changed since the last call. */
  look(writer: Writer, isThorough: boolean = false): void {
    for (const change of this.tracker.look(isThorough)) {
      const name = change[0][0] as string;
      const writers = this.writers.get(name) ?? new Set();
      // A field's first change saves all of it, since open() may give it another value next time.
      if (!writers.has(writer)) this.isRewriteDue = true;
      this.writers.set(name, writers.add(writer));
      this.changes.push(change);
      if (writer === 'other' || this.reported.has(name) || findLost(change[1]) === undefined) continue;
      this.reported.add(name);
      this.onNote(`If this crawl stops now, it can't be resumed: ${this.describeLost(name, change[1])}`);
    }
  }

  /** What is committed in this turn of the event loop shares a transaction with the changes. */
  save(unsettled: string | undefined): void {
    if (!this.hasUnsaved && unsettled === this.unsettled) return;
    const isRewrite = this.isRewriteDue || this.spareBytes < 0;
    const { writers } = this;
    const changes = isRewrite ? Array.from(writers.keys(), (name) => this.tracker.whole(name)) : this.changes;
    for (const [path, saved] of changes)
      if (path.length === 1 && typeof saved === 'object' && saved?.kind === 'lost')
        saved.fillsGap = (this.opened[path[0] as string] ?? null) === null;
    const text = this.cipher.encrypt(serialize({ changes, unsettled, writers: isRewrite ? writers : undefined }));
    while (isRewrite && this.firstKey < this.nextKey) this.write(this.firstKey++, undefined);
    this.write(this.nextKey++, text);
    this.spareBytes = isRewrite ? text.length + SLACK_BYTES : this.spareBytes - text.length;
    this.changes = [];
    this.unsettled = unsettled;
    this.isRewriteDue = false;
  }

  close(): void {
    this.tracker.release();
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
      this.unsettled = entry.unsettled;
    }
  }

  /** A callback made a client where there was none, and the spider has since been changed to make it in `open()`. */
  private isMadeByOpenNow(name: string, saved: Saved): boolean {
    const isClient = typeof saved === 'object' && saved?.kind === 'lost' && saved.fillsGap === true;
    return isClient && (this.opened[name] ?? null) !== null;
  }

  private describeLost(name: string, saved: Saved): string {
    return (
      `this.${name} was given ${findLost(saved)}, which can't be saved. ` +
      'Keep only data in the fields that callbacks set, and make clients in open().'
    );
  }
}
