/** Where downloaded files are kept. */
import { access, constants, copyFile, mkdir, open, rename, rm, stat } from 'node:fs/promises';
import { join, relative, resolve, sep } from 'node:path';
import { codeOf, messageOf, UsageError, WeirError } from '../../util/errors.js';
import type { Settings } from '../spider/settings.js';

/** A file's name is made of its SHA-256, so one name never has two contents. An error stops the run. */
export interface FileStore {
  /** The `path` that items get for a name. */
  pathOf(name: string): string;
  /** Whether it has the file, whole. */
  has(name: string, bytes: number): Promise<boolean>;
  /** Keeps a finished local file, which it may move. The name must never show a part of it, even after a kill. */
  put(name: string, localFile: string): Promise<void>;
}

/** Flushed first, so that a power cut can't leave the name on an empty file. */
async function moveInPlace(from: string, to: string): Promise<void> {
  const file = await open(from, 'r+');
  await file.sync().finally(() => file.close());
  await rename(from, to);
}

class FolderStore implements FileStore {
  constructor(
    readonly folder: string,
    private readonly root: string,
  ) {}

  pathOf(name: string): string {
    return relative(this.root, join(this.folder, name)).replaceAll(sep, '/');
  }

  async has(name: string, bytes: number): Promise<boolean> {
    const found = await stat(join(this.folder, name)).catch(() => undefined);
    return found?.isFile() === true && found.size === bytes;
  }

  async put(name: string, localFile: string): Promise<void> {
    const target = join(this.folder, name);
    const copy = join(this.folder, `.${name}.part`);
    try {
      await mkdir(this.folder, { recursive: true });
      await moveInPlace(localFile, target).catch(async (error: unknown) => {
        if (codeOf(error) !== 'EXDEV') throw error;
        await copyFile(localFile, copy);
        await moveInPlace(copy, target);
      });
    } catch (error) {
      await rm(copy, { force: true }).catch(() => {});
      throw new WeirError(`A downloaded file could not be kept in ${this.folder} (filesStore): ${messageOf(error)}`);
    }
  }
}

export async function openFileStore({ filesStore, dataDir, projectRoot }: Settings): Promise<FileStore> {
  if (filesStore.includes('://')) return (await import('./bucket-store.js')).BucketStore.open(filesStore);
  const root = projectRoot ?? resolve(dataDir, '..');
  return new FolderStore(resolve(root, filesStore), root);
}

/** Before the first request, so that a mistake in the setting doesn't show only at the first file. */
export async function checkFileStore(settings: Settings): Promise<void> {
  const store = await openFileStore(settings).catch((error: unknown) => {
    throw new UsageError(`filesStore must be a folder or a bucket that can be written to. ${messageOf(error)}`);
  });
  if (!(store instanceof FolderStore)) return;
  await mkdir(store.folder, { recursive: true })
    .then(() => access(store.folder, constants.W_OK))
    .catch((error: unknown) => {
      throw new UsageError(`Downloaded files can't be kept in ${store.folder} (filesStore): ${messageOf(error)}`);
    });
}
