import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { WeirError } from '../../util/errors.js';
import { checkWhole } from './lmdb-file.js';

export const STORE_FORMAT = 2;
/** Each format reads the runs of those before it as they are. */
const OLDEST_FORMAT = 1;
export const LEDGER_FILE = 'ledger.mdb';
export const PAGES_FILE = 'pages.mdb';
export const LOG_FOLDER = 'pages';

/** A plain file, so that the version is known before any database is opened. */
const FORMAT_FILE = 'format';

export function storeExists(folder: string): boolean {
  return existsSync(join(folder, FORMAT_FILE));
}

function readFormat(folder: string): string {
  return readFileSync(join(folder, FORMAT_FILE), 'utf8').trim();
}

function writeFormat(folder: string): void {
  const file = join(folder, FORMAT_FILE);
  const draft = `${file}.${randomUUID()}`;
  writeFileSync(draft, `${STORE_FORMAT}\n`, { mode: 0o600, flush: true });
  renameSync(draft, file);
}

/** Call before a run is written, so that an older weir refuses the store and doesn't misread it. */
export function upgradeFormat(folder: string): void {
  if (Number(readFormat(folder)) < STORE_FORMAT) writeFormat(folder);
}

/** Makes the store's folder if need be, and refuses one that is cut short or that this version can't read. */
export function prepareFolder(folder: string): void {
  const file = join(folder, FORMAT_FILE);
  if (!storeExists(folder)) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // Pages behind a login, and cookies, must not end up in a commit.
    if (readdirSync(folder).length === 0) writeFileSync(join(folder, '.gitignore'), '*\n', { mode: 0o600 });
    writeFormat(folder);
  }
  const format = readFormat(folder);
  if (/^\d+$/.test(format) && Number(format) >= OLDEST_FORMAT && Number(format) <= STORE_FORMAT)
    return [LEDGER_FILE, PAGES_FILE].forEach((name) => checkWhole(join(folder, name)));
  throw new WeirError(
    Number(format) > STORE_FORMAT
      ? `The store in ${folder} has format ${format}, and this weir reads formats up to ${STORE_FORMAT}. Upgrade weir to open it.`
      : `${file} should hold the store's format version, and holds something else. Is ${folder} a weir store?`,
  );
}
