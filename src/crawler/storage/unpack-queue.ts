import type { Decoder } from '@toondepauw/node-zstd';
import { type CodecThread, type Dictionary, openBody } from './body-codec.js';

/**
 * A page that the spider keeps also keeps the others of its batch. zstd's output is copied each time that it passes a
 * power of two, so a batch should end just under one.
 */
export const BATCH_BYTES: number = 448 * 1024;

interface Batch {
  readonly frames: Buffer[];
  readonly unpacked: Promise<Buffer>;
  readonly start: () => void;
  length: number;
}

/** Unpacks bodies in batches. zstd reads frames that follow each other as one, so a batch costs one call. */
export class UnpackQueue {
  private readonly batches: Map<Decoder, Batch> = new Map();

  constructor(private readonly thread: CodecThread) {}

  /** `length` is that of the unpacked body. */
  add(packed: Buffer, dictionary: Dictionary | undefined, length: number): Buffer | Promise<Buffer> {
    const opened = openBody(packed, dictionary);
    if (!Array.isArray(opened)) return opened;
    const [decoder, frame] = opened;
    const batch = this.batches.get(decoder) ?? this.open(decoder);
    const start = batch.length;
    batch.frames.push(frame);
    batch.length += length;
    if (batch.length >= BATCH_BYTES) batch.start();
    return batch.unpacked.then((bodies) => bodies.subarray(start, start + length));
  }

  private open(decoder: Decoder): Batch {
    let start!: () => void;
    const unpacked = new Promise<Buffer>((resolve) => {
      start = (): void => {
        if (this.batches.get(decoder) !== batch) return;
        this.batches.delete(decoder);
        const frames = Buffer.concat(batch.frames);
        resolve(this.thread === 'libuv' ? decoder.decode(frames) : decoder.decodeSync(frames));
      };
    }).then((bodies) => {
      if (bodies.length !== batch.length) throw new Error('A stored body is not as long as its record says');
      return bodies;
    });
    const batch: Batch = { frames: [], unpacked, start, length: 0 };
    this.batches.set(decoder, batch);
    // After the promise jobs of this turn, which bring the rest of the batch.
    process.nextTick(start);
    return batch;
  }
}
