import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { causeOf, faultOf } from '../faults.js';

/** What all unfinished bodies may hold in memory together, so that many endless ones cost no more than one. */
const MEMORY_BUDGET = 32 * 1024 * 1024;
/** A body up to this size never touches the disk. */
const SMALL_BODY = 512 * 1024;
/** Each piece costs an object, and a server can send pieces of one byte. */
const MAX_LOOSE_PIECES = 1024;

let bytesInMemory = 0;

/** It has no name from the start, so a crash leaves nothing behind. Gives nothing where no file can be made. */
function openScratchFile(): number | undefined {
  const path = join(tmpdir(), `weir-${randomUUID()}`);
  try {
    const file = openSync(path, 'wx+', 0o600);
    unlinkSync(path);
    return file;
  } catch {
    return undefined;
  }
}

/** Holds a body as it arrives: in memory, or in a temporary file when large bodies have used up the budget. */
export class Spool {
  size: number = 0;
  private pieces: Buffer[] = [];
  /** How many of the pieces have been joined from smaller ones. */
  private joined: number = 0;
  private file: number | undefined;
  private hasTriedFile: boolean = false;

  add(bytes: Buffer): void {
    if (!this.hasTriedFile && this.size > SMALL_BODY && bytesInMemory > MEMORY_BUDGET) {
      this.hasTriedFile = true;
      this.file = openScratchFile();
      if (this.file !== undefined) bytesInMemory -= this.size;
    }
    this.size += bytes.length;
    this.pieces.push(bytes);
    if (this.file !== undefined) return this.spill(this.file);
    bytesInMemory += bytes.length;
    if (this.pieces.length - this.joined === MAX_LOOSE_PIECES)
      this.joined = this.pieces.push(Buffer.concat(this.pieces.splice(this.joined)));
  }

  /** All that has come so far. */
  read(): Buffer {
    if (this.file === undefined) return this.pieces.length === 1 ? this.pieces[0] : Buffer.concat(this.pieces);
    const bytes = Buffer.alloc(this.size);
    for (let at = 0; at < bytes.length;) {
      const count = readSync(this.file, bytes, at, Math.min(bytes.length - at, 2 ** 30), at);
      if (count === 0) throw faultOf('spool', 'the temporary file that held its body was cut short');
      at += count;
    }
    return bytes;
  }

  discard(): void {
    if (this.file === undefined) bytesInMemory -= this.size;
    else closeSync(this.file);
    this.file = undefined;
    this.pieces = [];
    this.size = 0;
  }

  private spill(file: number): void {
    try {
      for (const piece of this.pieces.splice(0)) writeFileSync(file, piece);
    } catch (error) {
      throw faultOf('spool', `could not hold its large body in a temporary file (see TMPDIR): ${causeOf(error)}`);
    }
  }
}
