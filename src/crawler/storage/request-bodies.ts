import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { FrontierKey } from './tables.js';

/** The bodies of waiting requests, a file each. They may hold passwords, and lmdb's freed pages keep old bytes. */
export class RequestBodies {
  /** Most runs have none. */
  isInUse: boolean;

  constructor(private readonly folder: string) {
    this.isInUse = existsSync(folder);
  }

  /** The first line is the request's key, by which `sweep` finds out whether it still waits. */
  put(key: FrontierKey, body: string | Uint8Array): void {
    this.isInUse = true;
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const content = Buffer.concat([Buffer.from(`${JSON.stringify(key)}\n`), Buffer.from(body)]);
    // Flushed, so that after a power cut the job state never names a body that the disk lacks.
    writeFileSync(this.fileOf(key), content, { mode: 0o600, flush: true });
  }

  get(key: FrontierKey): Buffer {
    const content = readFileSync(this.fileOf(key));
    return content.subarray(content.indexOf('\n') + 1);
  }

  delete(key: FrontierKey): void {
    rmSync(this.fileOf(key), { force: true });
  }

  /** Deletes what a crash left behind. */
  sweep(isWaiting: (key: FrontierKey) => boolean): void {
    for (const name of this.isInUse ? readdirSync(this.folder) : []) {
      const file = join(this.folder, name);
      const content = readFileSync(file);
      const end = content.indexOf('\n');
      if (end === -1 || !isWaiting(JSON.parse(content.toString('utf8', 0, end)) as FrontierKey)) rmSync(file);
    }
  }

  private fileOf(key: FrontierKey): string {
    return join(this.folder, String(key[3]));
  }
}
