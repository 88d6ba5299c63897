/**
 * A field's value as a flat list of tokens. To compare all of it with the last look is one pass that copies nothing, and
 * only the chunks that differ need saving.
 */
import { isDeepStrictEqual } from 'node:util';
import { deserialize, serialize } from 'node:v8';
import {
  type ContainerKind,
  containerKindOf,
  fill,
  forEachEntry,
  isAtom,
  isPlain,
  isPrimitive,
  MAX_DEPTH,
} from './containers.js';

const CHUNK_TOKENS = 64;
/** About as many bytes, or a fraction of a date, are compared in the time of a token. */
const [BYTES_PER_TOKEN, TOKENS_PER_ATOM] = [100, 30];

/**
 * A mark is a list, which no other token is. A container's is followed by its `Origin`, its keys and values, and `end`.
 * `kept` is a client or a function that the constructor or `open()` made. `lost` is followed by what can't be saved.
 */
const MARKS = {
  record: ['record'],
  array: ['array'],
  map: ['map'],
  set: ['set'],
  end: ['end'],
  atom: ['atom'],
  kept: ['kept'],
  lost: ['lost'],
};

/** The constructor or `open()` makes an original again. It is filled in place, since other code may refer to it. */
type Origin = 'new' | 'original' | 'original instance';

/** An object that was in its place when the spider was opened. */
interface Original {
  readonly value: unknown;
  readonly kind?: ContainerKind;
  readonly children?: Map<unknown, Original>;
}

/** Thrown where a value holds itself. To follow each path through a graph would take for ever. */
class TooDeep extends Error {}

function readOriginal(value: unknown, owner: object, depth: number): Original {
  const kind = value === owner ? undefined : containerKindOf(value);
  if (kind === undefined) return { value };
  if (depth >= MAX_DEPTH) throw new TooDeep();
  let children: Original['children'];
  forEachEntry(value as object, kind, (each, key) => {
    if (!isPrimitive(each)) (children ??= new Map()).set(key, readOriginal(each, owner, depth + 1));
  });
  return { value, kind, children };
}

function describe(value: unknown): string {
  const name = typeof value === 'object' ? (value?.constructor as { name?: string } | undefined)?.name : undefined;
  return name === undefined ? `a ${typeof value}` : `an object of the class ${name}`;
}

export class Snapshot {
  readonly tokens: unknown[] = [];
  /** What a look takes, in tokens. */
  cost: number = 0;
  private readonly original: Original;
  private readonly unsavedChunks: Set<number> = new Set();
  private at: number = 0;
  private hasChanged: boolean = false;

  /** `opened` is what the field of `owner` holds once that is open. */
  constructor(opened: unknown, owner: object) {
    try {
      this.original = readOriginal(opened, owner, 0);
    } catch (error) {
      if (!(error instanceof TooDeep)) throw error;
      this.original = { value: opened };
    }
    this.look(opened);
  }

  /** Gives whether the value differs, anywhere, from the last look's. */
  look(value: unknown): boolean {
    const { tokens } = this;
    this.at = this.cost = 0;
    this.hasChanged = false;
    try {
      this.walk(value, this.original, 0);
    } catch (error) {
      if (!(error instanceof TooDeep)) throw error;
      this.at = 0;
      this.lose('an object that holds itself, or is nested too deeply');
    }
    this.cost += this.at;
    for (; tokens.length > this.at; tokens.pop()) this.noteChange(tokens.length - 1);
    return this.hasChanged;
  }

  /** Gives each chunk that has changed since the last call. One past the end is empty. */
  takeChunks(): [number: number, tokens: unknown[]][] {
    const numbers = [...this.unsavedChunks];
    this.unsavedChunks.clear();
    return numbers.map((number) => [number, this.tokens.slice(number * CHUNK_TOKENS, (number + 1) * CHUNK_TOKENS)]);
  }

  private walk(value: unknown, inPlace: Original | undefined, depth: number): void {
    if (isPrimitive(value) || value instanceof RegExp) return this.put(value);
    const original = inPlace?.value === value ? inPlace : undefined;
    if (isAtom(value)) return this.putAtom(value, original !== undefined);
    // An instance of a class can be restored only into one that the constructor or open() makes again.
    const isInstance = !isPlain(Object(value) as object);
    const kind = original !== undefined || isInstance ? original?.kind : containerKindOf(value);
    if (kind === undefined) return original === undefined ? this.lose(describe(value)) : this.put(MARKS.kept);
    if (depth >= MAX_DEPTH) throw new TooDeep();
    this.put(MARKS[kind]);
    this.put((original === undefined ? 'new' : isInstance ? 'original instance' : 'original') satisfies Origin);
    forEachEntry(value as object, kind, (each, key) => {
      if (isPrimitive(key)) this.put(key);
      else this.lose('a Map or a Set with objects as its keys');
      if (kind !== 'set') this.walk(each, isPrimitive(each) ? undefined : original?.children?.get(key), depth + 1);
    });
    this.put(MARKS.end);
  }

  /** The token is a copy, since a date and bytes can change in place. */
  private putAtom(value: unknown, isOriginal: boolean): void {
    this.put(MARKS.atom);
    this.put(isOriginal);
    const known = this.tokens[this.at];
    this.put(isDeepStrictEqual(known, value) ? known : deserialize(serialize(value)));
    this.cost += TOKENS_PER_ATOM + (ArrayBuffer.isView(value) ? value.byteLength / BYTES_PER_TOKEN : 0);
  }

  private lose(what: string): void {
    this.put(MARKS.lost);
    this.put(what);
  }

  private put(token: unknown): void {
    const at = this.at++;
    if (at < this.tokens.length && Object.is(this.tokens[at], token)) return;
    this.tokens[at] = token;
    this.noteChange(at);
  }

  private noteChange(at: number): void {
    this.hasChanged = true;
    this.unsavedChunks.add(Math.floor(at / CHUNK_TOKENS));
  }
}

export function markOf(token: unknown): keyof typeof MARKS | undefined {
  return Array.isArray(token) ? (token[0] as keyof typeof MARKS) : undefined;
}

/** What a value holds that could not be saved, if anything. */
export function findLost(tokens: readonly unknown[]): string | undefined {
  const at = tokens.findIndex((token) => markOf(token) === 'lost');
  return at === -1 ? undefined : (tokens[at + 1] as string);
}

function bytesOf(view: ArrayBufferView): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

/** The value that the tokens stand for, of which none is lost. `opened` is what the newly opened spider has there. */
export function restored(tokens: readonly unknown[], opened: unknown): unknown {
  let at = 0;
  function read(current: unknown): unknown {
    const token = tokens[at++];
    const mark = markOf(token);
    if (mark === undefined || mark === 'kept') return mark === undefined ? token : current;
    const origin = tokens[at++] as Origin | boolean;
    if (mark === 'atom') {
      const atom = tokens[at++];
      const fits = ArrayBuffer.isView(atom) && ArrayBuffer.isView(current) && atom.byteLength === current.byteLength;
      return origin === true && fits ? (bytesOf(current).set(bytesOf(atom)), current) : atom;
    }
    const kind = mark as ContainerKind;
    const target = origin !== 'new' && containerKindOf(current) === kind ? (current as object) : undefined;
    const [before, entries] = [new Map<unknown, unknown>(), new Map<unknown, unknown>()];
    if (target !== undefined) forEachEntry(target, kind, (each, key) => before.set(key, each));
    while (markOf(tokens[at]) !== 'end') {
      const key = tokens[at++];
      entries.set(key, kind === 'set' || read(before.get(key)));
    }
    at++;
    return origin === 'original instance' && target === undefined ? current : fill(target, kind, entries);
  }
  return read(opened);
}
