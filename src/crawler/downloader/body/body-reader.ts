import PQueue from 'p-queue';
import { faultOf, type ResponseHead } from '../faults.js';
import type { BodyLength } from '../http/fields.js';
import { LARGE_BODY_BYTES, type Reserve } from './budget.js';
import { codingsOf, compressedLimit, decode, joined } from './codings.js';
import { type Expanded, type Limit, stopped } from './expand.js';
import { Spool } from './spool.js';

/** A body that expands to no more than this is expanded at once, on this thread. */
const INLINE_BYTES = 1024 * 1024;
/** How long a compressed body may flow before it is first measured. */
const FIRST_MEASURE_MS = 250;

/** Larger bodies are expanded one at a time, so that many bombs take no more memory than one. */
const largeBodies = new PQueue({ concurrency: 1 });

export interface BodyLimit {
  readonly bytes: number;
  /** Whether a longer body is cut to that size. If not, it fails. */
  readonly cuts: boolean;
}

/** Gathers one response's body, decompressed and within its limit. */
export class BodyReader {
  private readonly spool: Spool = new Spool();
  private readonly codings: readonly string[];
  private readonly maxEncodedBytes: number;
  /** A measurement has found that it expands past the limit. */
  private isKnownTooLarge: boolean = false;
  private nextMeasure: { readonly time: number; readonly size: number };

  constructor(
    head: ResponseHead,
    private readonly length: BodyLength,
    private readonly limit: BodyLimit,
    private readonly reserve?: Reserve,
  ) {
    this.codings = length === 0 ? [] : codingsOf(head);
    this.maxEncodedBytes = this.codings.length === 0 ? limit.bytes : compressedLimit(limit.bytes);
    this.nextMeasure = { time: performance.now() + FIRST_MEASURE_MS, size: 0 };
    if (!limit.cuts && typeof length === 'number' && length > this.maxEncodedBytes)
      throw this.tooLarge(`of ${length} bytes passes`);
  }

  /** As sent, so far. */
  get size(): number {
    return this.spool.size;
  }

  /** Whether `finish` should be called without waiting for more. */
  get isFull(): boolean {
    return this.size > this.maxEncodedBytes;
  }

  add(bytes: Buffer): void {
    if (!this.limit.cuts && this.size + bytes.length > this.maxEncodedBytes) throw this.tooLarge('passes');
    this.spool.add(bytes);
  }

  /**
   * An endless compressed body can pass the limit long before what is sent does. So one that takes a while is measured
   * each time that it has doubled. Gives nothing if that is not due, or else whether it has passed the limit.
   */
  measure(): Promise<boolean> | undefined {
    if (this.codings.length === 0 || this.size < this.nextMeasure.size || performance.now() < this.nextMeasure.time)
      return undefined;
    this.nextMeasure = { time: Infinity, size: this.size * 2 };
    return this.expandLarge('measure').then(({ end }) => {
      this.nextMeasure = { ...this.nextMeasure, time: 0 };
      this.isKnownTooLarge = end === 'too-large';
      return this.isKnownTooLarge;
    });
  }

  async finish(): Promise<Buffer> {
    const { end, size, pieces } = await this.expand();
    const { limit, codings } = this;
    if (end === 'too-large' || size > limit.bytes) {
      if (limit.cuts && size >= limit.bytes) return Buffer.concat(pieces, limit.bytes);
      throw this.tooLarge('expands past');
    }
    if (end === 'whole') return joined(pieces);
    const stream = `its ${codings.join(' and ')} body`;
    throw faultOf(end, end === 'corrupt' ? `${stream} is damaged` : `${stream} stops before its end`);
  }

  discard(): void {
    this.spool.discard();
  }

  private async expand(): Promise<Expanded> {
    if (this.codings.length === 0) {
      if (this.size > LARGE_BODY_BYTES) await this.reserve?.(this.size);
      return stopped('whole', this.spool.read());
    }
    if (this.isKnownTooLarge && !this.limit.cuts) return stopped('too-large');
    // With no length, an empty body can't be told from one that was cut at its start.
    if (this.size === 0) return stopped(this.length === 'until-close' ? 'cut-short' : 'whole');
    if (this.size > INLINE_BYTES) return this.expandWithinBudget();
    const limit: Limit = { bytes: Math.min(INLINE_BYTES, this.limit.bytes), mode: 'inline' };
    const expanded = await decode(this.spool.read(), this.codings, limit);
    return expanded.end === 'too-large' ? this.expandWithinBudget() : expanded;
  }

  /** Its size is not known yet, so it reserves the most that it can be. */
  private async expandWithinBudget(): Promise<Expanded> {
    await this.reserve?.(this.limit.bytes);
    const expanded = await this.expandLarge('keep');
    // The spool is empty if the download was stopped meanwhile.
    if (this.size > 0) await this.reserve?.(expanded.size);
    return expanded;
  }

  private expandLarge(mode: Limit['mode']): Promise<Expanded> {
    return largeBodies.add(() => decode(this.spool.read(), this.codings, { bytes: this.limit.bytes, mode }));
  }

  private tooLarge(verb: string): Error {
    return faultOf('too-large', `its body ${verb} ${this.limit.cuts ? 'the limit' : 'maxBytes'} (${this.limit.bytes})`);
  }
}
