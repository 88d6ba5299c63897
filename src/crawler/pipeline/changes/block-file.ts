import { randomUUID } from 'node:crypto';
import { appendFileSync, closeSync, openSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readAt } from '../../feeds/files.js';
import { storeError } from '../../storage/errors.js';

/** A temporary file of blocks of lines, which are read back by their numbers. */
export class BlockFile {
  private descriptor: number | undefined;
  private readonly offsets: number[] = [0];

  constructor(private readonly folder: string) {}

  get length(): number {
    return this.offsets.length - 1;
  }

  /** Gives the block's number. */
  add(lines: readonly string[]): number {
    const bytes = Buffer.from(lines.join('\n'));
    try {
      appendFileSync((this.descriptor ??= this.create()), bytes);
    } catch (error) {
      throw storeError(this.folder, error);
    }
    return this.offsets.push(this.offsets[this.length] + bytes.length) - 2;
  }

  read(block: number): string[] {
    const [start, end] = this.offsets.slice(block, block + 2);
    return readAt(this.descriptor ?? -1, start, end - start)
      .toString()
      .split('\n');
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  /** The file has no name, so not even a kill leaves it behind. */
  private create(): number {
    const path = join(this.folder, `${randomUUID()}.spool`);
    const descriptor = openSync(path, 'a+', 0o600);
    rmSync(path);
    return descriptor;
  }
}
