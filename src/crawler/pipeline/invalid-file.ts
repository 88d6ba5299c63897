import { closeSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { maskSecrets, maskStrings } from '../../util/masking.js';
import { storeError } from '../storage/errors.js';
import type { Store } from '../storage/store.js';
import type { RunRecord } from '../storage/tables.js';
import { INVALID_TOPIC, type InvalidNote } from './output-filter.js';

function toFileName(spider: string): string {
  return `${spider.replaceAll(/[^\p{L}\p{N}_-]/gu, (char) => `%${Buffer.from(char).toString('hex')}`)}.jsonl`;
}

function writeNotes(path: string, notes: Iterable<readonly [string, InvalidNote]>): void {
  const descriptor = openSync(path, 'w', 0o600);
  try {
    for (const [, { url, issues, item }] of notes) {
      const facts = `"url":${JSON.stringify(maskSecrets(url))},"issues":${JSON.stringify(maskStrings(issues))}`;
      writeFileSync(descriptor, `{${facts},"item":${item}}\n`);
    }
  } finally {
    closeSync(descriptor);
  }
}

/** Writes a run's invalid items where people can read them, in place of the last run's. Gives the file, if any. */
export function exportInvalid(store: Store, run: RunRecord, count: number): string | undefined {
  const path = join(store.folder, 'invalid', toFileName(run.spider));
  try {
    if (count === 0) {
      rmSync(path, { force: true });
      return undefined;
    }
    const draft = join(store.workFolderOf(run), 'invalid');
    writeNotes(draft, store.historyOf(run).notes(INVALID_TOPIC));
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    renameSync(draft, path);
    return path;
  } catch (error) {
    throw storeError(store.folder, error);
  }
}
