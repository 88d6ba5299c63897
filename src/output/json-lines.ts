import { closeSync, fstatSync, mkdirSync, openSync, readSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, UsageError, WeirError } from '../model/errors.js';
import type { Sink } from '../model/seams.js';

export interface OutputTarget {
  /** `-` is standard output. */
  readonly path: string;
  readonly mode: 'append' | 'replace';
}

function linesOf(items: readonly string[]): string {
  return items.map((item) => `${item}\n`).join('');
}

function endsMidLine(descriptor: number): boolean {
  const { size } = fstatSync(descriptor);
  const last = Buffer.alloc(1);
  return size > 0 && readSync(descriptor, last, 0, 1, size - 1) === 1 && last.toString() !== '\n';
}

/** A replaced file is written beside the old one, which stays if the run fails without an item. */
class JsonLinesFile implements Sink {
  private readonly writtenPath: string;
  private readonly descriptor: number;
  private isEmpty: boolean = true;

  constructor(private readonly target: OutputTarget) {
    this.writtenPath = target.mode === 'replace' ? `${target.path}.partial` : target.path;
    this.descriptor = this.attempt(() => {
      mkdirSync(dirname(target.path), { recursive: true });
      return openSync(this.writtenPath, target.mode === 'replace' ? 'w+' : 'a+');
    });
    if (endsMidLine(this.descriptor)) this.attempt(() => writeFileSync(this.descriptor, '\n'));
  }

  write(items: readonly string[]): void {
    this.isEmpty = false;
    this.attempt(() => writeFileSync(this.descriptor, linesOf(items)));
  }

  close(succeeded: boolean): Promise<void> {
    this.attempt(() => {
      closeSync(this.descriptor);
      if (this.target.mode === 'append') return;
      if (this.isEmpty && !succeeded) rmSync(this.writtenPath);
      else renameSync(this.writtenPath, this.target.path);
    });
    return Promise.resolve();
  }

  private attempt<Result>(action: () => Result): Result {
    try {
      return action();
    } catch (error) {
      throw new WeirError(`Can't write to ${this.target.path}: ${messageOf(error)}`);
    }
  }
}

export function openOutput(target: OutputTarget): Sink {
  if (target.path === '-')
    return { write: (items) => process.stdout.write(linesOf(items)), close: () => Promise.resolve() };
  if (!/\.(?:jsonl|jl|ndjson)$/i.test(target.path))
    throw new UsageError(`Can't tell the format of ${target.path}. End its name with .jsonl.`);
  return new JsonLinesFile(target);
}
