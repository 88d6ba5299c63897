/** Saves what the spider's code puts in its fields and variables, in the job state, and gives it back at a resume. */
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { messageOf, UsageError } from '../../../util/errors.js';
import { digestOf } from '../../model/fingerprint.js';
import type { JobState, KeyValueState } from '../../model/job-state.js';
import type { Spider } from '../../spider/spider.js';
import { RunCipher } from '../../storage/run-cipher.js';
import { holdsOnlyData, isAtom, isPlain } from './containers.js';
import { FieldSnapshots, findFields, isField, type SpiderFields } from './fields.js';
import { findLost, markOf, restored } from './snapshot.js';

/** A field of more tokens is large. It is compared for a group of callbacks at once, and not after each. */
const LARGE_TOKENS = 5000;
/** Between two looks at the large fields, so that those take a small share of the time. */
const PAUSE_MS_PER_TOKEN = 1 / 15_000;
/** To save a token takes about as long as to compare this many. */
const COST_OF_SAVING = 20;

/** The other is middleware, as a rule. It makes what it needs by itself, so what it alone has lost is no loss. */
export type Writer = 'start' | 'callback' | 'other';

interface SavedField {
  readonly writers: Set<Writer>;
  /** It had no value when the spider was opened. */
  readonly wasEmpty: boolean;
}

interface Index {
  /** Those that have changed. */
  readonly fields: Map<string, SavedField>;
  /** Why the saved state is out of step with the commits, until a later save. */
  refusal?: string;
}

function describeLost(name: string, what: string): string {
  return (
    `${name} was given ${what}, which can't be saved. ` +
    'Keep only data in the fields that callbacks set, and make clients in open().'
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
  private readonly snapshots: FieldSnapshots;
  private readonly notes: KeyValueState<string>;
  private readonly cipher: RunCipher;
  private readonly index: Index = { fields: new Map() };
  private readonly unsaved: Set<string> = new Set();
  private readonly reported: Set<string> = new Set();
  private isIndexUnsaved: boolean = false;
  private nextLookAt: number = 0;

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
    this.snapshots = new FieldSnapshots(spider, this.fields);
    this.notes = jobState.notes('state');
    this.cipher = new RunCipher(join(workFolder, 'state.key'));
  }

  get hasUnsaved(): boolean {
    return this.unsaved.size > 0;
  }

  /** How long the next look at the large fields should wait. */
  get pauseMs(): number {
    return this.nextLookAt === 0 ? 0 : this.nextLookAt - performance.now();
  }

  /** Throws if the fields can't be put back as they were at the last commit. */
  restore(): void {
    const hasAllStarts = this.jobState.notes('starts').get('done') === true;
    const refuse = (reason: string): void => {
      if (this.jobState.pending > 0 || !hasAllStarts)
        throw new UsageError(`This crawl can't be resumed: ${reason} --fresh starts a new crawl.`);
    };
    let index: Index | undefined;
    try {
      index = this.read('') as Index | undefined;
    } catch (error) {
      return refuse(`the spider's saved fields can't be read (${messageOf(error)}).`);
    }
    if (index === undefined) return;
    if (index.refusal !== undefined) refuse(index.refusal);
    const saved = new Map(Array.from(index.fields.keys(), (name) => [name, this.readTokens(name)]));
    const isLive = (name: string, value: unknown): boolean =>
      typeof value === 'object' && value !== null && !isAtom(value) && (this.clients.includes(name) || !isPlain(value));
    const hasClient = Object.entries(this.opened).some(
      ([name, value]) => !isField(name) && (findLost(saved.get(name) ?? []) !== undefined || isLive(name, value)),
    );
    for (const [name, { writers, wasEmpty }] of index.fields) {
      const tokens = saved.get(name) ?? [];
      const lost = findLost(tokens);
      const isOthers = writers.size === 1 && writers.has('other');
      // A flag may say that the client is connected.
      const isClients =
        lost !== undefined || this.clients.includes(name) || (hasClient && typeof tokens[0] === 'boolean');
      if (!hasAllStarts && writers.has('start')) {
        // It will run again from its beginning, and must find the field as it did the first time.
        if (writers.has('callback')) refuse(`start() had not ended, and both it and a callback changed ${name}.`);
      } else if (isField(name) && lost !== undefined) {
        // A callback made a client where there was none, and the spider has since been changed to make it in `open()`.
        const isMadeByOpenNow = wasEmpty && markOf(tokens[0]) === 'lost' && !this.isEmptyAtOpen(name);
        if (!isOthers && !isMadeByOpenNow) refuse(describeLost(name, lost));
      } else if (!isField(name) && !(name in this.opened)) continue;
      else if (!isField(name) && (isOthers || isClients))
        this.onNote(`The variable ${name} starts anew, as it seems to belong to a client, a cache or middleware.`);
      else if (!this.fields.write(name, restored(tokens, this.opened[name])))
        refuse(`the spider changed ${name}, which another file declares. Keep such state in a field of the spider.`);
      else for (const writer of writers) this.noteChange(name, writer);
    }
    // All is saved anew, since open() may have given the fields other parts this time.
    for (const [key] of this.notes.entries()) this.notes.set(key, undefined);
    this.snapshots.look();
    this.save(undefined);
  }

  /** Takes note of what has changed in the small fields. */
  look(writer: Writer): void {
    for (const name of this.snapshots.look(LARGE_TOKENS)) this.noteChange(name, writer);
  }

  /** Takes note of every change. */
  lookAtAll(writer: Writer): void {
    for (const name of this.snapshots.look()) this.noteChange(name, writer);
    let cost = 0;
    for (const each of this.snapshots.byName.values()) if (each.cost > LARGE_TOKENS) cost += each.cost;
    this.nextLookAt = cost && performance.now() + cost * PAUSE_MS_PER_TOKEN;
  }

  /** What is committed in this turn of the event loop shares a transaction with the changes. */
  save(refusal: string | undefined): void {
    for (const name of this.unsaved) {
      const snapshot = this.snapshots.byName.get(name);
      for (const [number, tokens] of snapshot?.takeChunks() ?? []) {
        this.write(`${digestOf(name)} ${number}`, tokens.length === 0 ? undefined : tokens);
        if (this.nextLookAt > 0) this.nextLookAt += tokens.length * COST_OF_SAVING * PAUSE_MS_PER_TOKEN;
        if (tokens.some((token) => markOf(token) === 'lost')) this.warnOfLoss(name, findLost(snapshot?.tokens ?? []));
      }
    }
    this.unsaved.clear();
    if (!this.isIndexUnsaved && refusal === this.index.refusal) return;
    this.index.refusal = refusal;
    this.write('', this.index);
    this.isIndexUnsaved = false;
  }

  private noteChange(name: string, writer: Writer): void {
    const field = this.index.fields.get(name) ?? { writers: new Set(), wasEmpty: this.isEmptyAtOpen(name) };
    this.isIndexUnsaved ||= !field.writers.has(writer);
    field.writers.add(writer);
    this.index.fields.set(name, field);
    this.unsaved.add(name);
  }

  private warnOfLoss(name: string, what: string = ''): void {
    const writers = [...(this.index.fields.get(name)?.writers ?? [])];
    if (!isField(name) || this.reported.has(name) || writers.every((writer) => writer === 'other')) return;
    this.reported.add(name);
    this.onNote(`If this crawl stops now, it can't be resumed: ${describeLost(name, what)}`);
  }

  private isEmptyAtOpen(name: string): boolean {
    return (this.opened[name] ?? null) === null;
  }

  private write(key: string, value: unknown): void {
    this.notes.set(key, value === undefined ? undefined : this.cipher.encrypt(serialize(value)));
  }

  private read(key: string): unknown {
    const text = this.notes.get(key);
    return text && deserialize(this.cipher.decrypt(text));
  }

  private readTokens(name: string): unknown[] {
    const chunks: unknown[][] = [];
    for (let chunk; (chunk = this.read(`${digestOf(name)} ${chunks.length}`));) chunks.push(chunk as unknown[]);
    return chunks.flat();
  }
}
