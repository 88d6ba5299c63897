/** The folder of a spider's snapshots. Only the files that its index lists are ever replaced or removed. */
import { hash } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { BOM, openText } from '../../document/encoding/text-file.js';
import { isRecord } from '../../document/page/arguments.js';
import { codeOf, messageOf, WeirError } from '../../util/errors.js';
import { maskSecrets } from '../../util/masking.js';
import { inertJson } from '../../util/printable.js';
import { OUTPUT_LISTS, type PageSnapshot, SNAPSHOT_FORMAT, type SnapshotIndex } from './format.js';

const SNAPSHOTS_FOLDER = join('test', 'snapshots');
const INDEX_FILE = 'index.json';
const MARK = '"weirSnapshot"';
const SNAPSHOT_FILE = /^[a-z\d_-]+\.snapshot\.json$/;
/** Windows has no files or folders of these names. */
const DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)$/;
const LONGEST_NAME = 50;

/** In lower case, since two names that differ in case are one file on macOS and Windows. */
function toSlug(text: string): string {
  return (text.toLowerCase().match(/[a-z\d_]+/g) ?? []).join('-').slice(0, LONGEST_NAME);
}

async function readText(path: string): Promise<string> {
  let text = '';
  for await (const piece of (await openText([readFileSync(path)])).texts) text += piece;
  return text.startsWith(BOM) ? text.slice(1) : text;
}

async function isMarked(path: string): Promise<boolean> {
  return (await readText(path).catch(() => '')).includes(MARK);
}

function isIndex({ spider, args, settings, snapshots }: Record<string, unknown>): boolean {
  const areNames = Array.isArray(snapshots) && snapshots.every((name) => SNAPSHOT_FILE.test(String(name)));
  return typeof spider === 'string' && isRecord(args) && isRecord(settings) && areNames;
}

function isSnapshot(value: Record<string, unknown>): boolean {
  const { request, response, failure } = value;
  const hasPage = isRecord(response) && isRecord(response.body) && Array.isArray(response.body.text);
  const hasLists = OUTPUT_LISTS.every((list) => Array.isArray(value[list]) && value[list].every(isRecord));
  return isRecord(request) && typeof request.url === 'string' && (hasPage || isRecord(failure)) && hasLists;
}

export interface FolderChanges {
  readonly written: string[];
  readonly removed: string[];
}

export class SnapshotFolder {
  private constructor(readonly path: string) {}

  static ofSpider(root: string, name: string): SnapshotFolder {
    const slug = toSlug(name);
    const isPlain = slug === name && name !== '' && !DEVICE.test(name);
    const folder = isPlain ? name : `${slug || 'spider'}-${hash('sha256', name).slice(0, 8)}`;
    return new SnapshotFolder(join(root, SNAPSHOTS_FOLDER, folder));
  }

  static listAll(root: string): SnapshotFolder[] {
    const parent = join(root, SNAPSHOTS_FOLDER);
    const names = existsSync(parent) ? readdirSync(parent).toSorted() : [];
    return names.map((name) => new SnapshotFolder(join(parent, name))).filter((folder) => folder.hasSnapshots);
  }

  /** A folder that has lost its index counts, so that its check fails and is not skipped. */
  get hasSnapshots(): boolean {
    try {
      if (readdirSync(this.path).some((name) => SNAPSHOT_FILE.test(name))) return true;
      return readFileSync(join(this.path, INDEX_FILE), 'utf8').includes(MARK);
    } catch {
      return false;
    }
  }

  /** A file's path as the user would type it. */
  show(name: string = ''): string {
    return relative(process.cwd(), join(this.path, name));
  }

  readIndex(): Promise<SnapshotIndex> {
    return this.read(INDEX_FILE, isIndex);
  }

  readSnapshot(name: string): Promise<PageSnapshot> {
    return this.read(name, isSnapshot);
  }

  /** `isSame` tells whether a saved snapshot will do for a new one. Its file then stays as the user's tools left it. */
  async write(
    index: Omit<SnapshotIndex, 'snapshots'>,
    snapshots: readonly PageSnapshot[],
    isSame: (saved: PageSnapshot, taken: PageSnapshot) => boolean,
  ): Promise<FolderChanges & { readonly names: string[] }> {
    const own = await this.listOwnFiles();
    const files = new Map<string, object>();
    for (const snapshot of snapshots) {
      const { pathname, search } = new URL(maskSecrets(snapshot.request.url));
      const stem = toSlug(`${snapshot.callback} ${pathname}${search}`);
      let name = `${stem === '' || DEVICE.test(stem) ? 'page' : stem}.snapshot.json`;
      for (let number = 2; files.has(name) || (!own.has(name) && (await this.isTaken(name))); number++)
        name = `${stem}-${number}.snapshot.json`;
      files.set(name, snapshot);
    }
    const names = [...files.keys()];
    files.set(INDEX_FILE, { ...index, snapshots: names });
    const changes: FolderChanges = { written: [], removed: [...own].filter((name) => !files.has(name)) };
    mkdirSync(this.path, { recursive: true });
    for (const name of changes.removed) rmSync(join(this.path, name));
    for (const [name, content] of files) {
      const text = `${inertJson(JSON.stringify({ weirSnapshot: SNAPSHOT_FORMAT, ...content }, null, 2))}\n`;
      const [areEqual, isSound] = name === INDEX_FILE ? [isDeepStrictEqual, isIndex] : [isSame, isSnapshot];
      const saved = await this.read<PageSnapshot>(name, isSound).catch(() => undefined);
      if (saved !== undefined && areEqual(saved, JSON.parse(text) as PageSnapshot)) continue;
      // So that a symbolic link is replaced, and not followed.
      rmSync(join(this.path, name), { force: true });
      writeFileSync(join(this.path, name), text, { flag: 'wx' });
      if (name !== INDEX_FILE) changes.written.push(name);
    }
    return { ...changes, names };
  }

  private async isTaken(name: string): Promise<boolean> {
    const path = join(this.path, name);
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined && !(await isMarked(path));
  }

  /** The index is searched and not parsed, so that one with a merge conflict will do. */
  private async listOwnFiles(): Promise<Set<string>> {
    if (await this.isTaken(INDEX_FILE))
      throw new WeirError(`${this.show(INDEX_FILE)} is not weir's, and the snapshots need its name. Move it.`);
    const text = await readText(join(this.path, INDEX_FILE)).catch(() => '');
    const names = text.split('"').filter((name) => SNAPSHOT_FILE.test(name));
    return new Set(
      names.filter((name) => lstatSync(join(this.path, name), { throwIfNoEntry: false })?.isDirectory() === false),
    );
  }

  private async read<Content>(name: string, isSound: (value: Record<string, unknown>) => boolean): Promise<Content> {
    const refuse = (problem: string): never => {
      throw new WeirError(`Can't read ${this.show(name)}: ${problem} Restore the file, or take the snapshots again.`);
    };
    let value: unknown;
    try {
      value = JSON.parse(await readText(join(this.path, name)));
    } catch (error) {
      refuse(codeOf(error) === 'ENOENT' ? 'it is missing.' : `${messageOf(error).replace(/\.$/, '')}.`);
    }
    if (isRecord(value) && Number(value.weirSnapshot) > SNAPSHOT_FORMAT) refuse('a newer weir wrote it.');
    if (!isRecord(value) || !isSound(value)) refuse('it is not as weir snapshot wrote it.');
    return value as Content;
  }
}
