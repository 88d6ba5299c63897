import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { RecentMap } from '../../util/recent-map.js';

const LOGINS_IN_MEMORY = 256;

/** The user names and passwords that were taken out of URLs, a file each. Like request bodies, they stay out of lmdb. */
export class Logins {
  private readonly recent: RecentMap<string> = new RecentMap(LOGINS_IN_MEMORY);

  constructor(private readonly folder: string) {}

  put(id: string, userInfo: string): void {
    const file = this.fileOf(id);
    if (this.recent.get(id) !== undefined || existsSync(file)) return;
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSync(`${file}.new`, userInfo, { mode: 0o600, flush: true });
    renameSync(`${file}.new`, file);
    this.recent.set(id, userInfo);
  }

  get(id: string): string {
    let userInfo = this.recent.get(id);
    if (userInfo === undefined) this.recent.set(id, (userInfo = readFileSync(this.fileOf(id), 'utf8')));
    return userInfo;
  }

  private fileOf(id: string): string {
    return join(this.folder, id);
  }
}
