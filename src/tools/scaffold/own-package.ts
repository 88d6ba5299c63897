/** The files of the weir that is running, whether that is a checkout or an installed copy. */
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { createTar } from 'nanotar';
import { ownFile } from '../../util/own-files.js';

export const PACKAGE_ROOT: string = fileURLToPath(ownFile(''));

interface Manifest {
  readonly name: string;
  readonly version: string;
  readonly files: readonly string[];
  readonly engines: object;
  readonly devDependencies: Readonly<Record<string, string>>;
}

export function ownManifest(): Manifest {
  return JSON.parse(readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8')) as Manifest;
}

/** The files at or below `path`, relative to `root` and with forward slashes. */
export function filesUnder(root: string, path: string): string[] {
  const stats = statSync(join(root, path), { throwIfNoEntry: false });
  if (stats?.isDirectory() !== true) return stats === undefined ? [] : [path.replaceAll(sep, '/')];
  // A checkout may have been tried in place.
  const names = readdirSync(join(root, path)).filter((name) => !name.startsWith('.') && name !== 'node_modules');
  return names.toSorted().flatMap((name) => filesUnder(root, join(path, name)));
}

/**
 * A tarball that npm installs. A link to this copy would not do: npm runs the build script of a linked package, which
 * an installed copy has no sources for, and the project would break when it or weir moved.
 */
export function ownTarball(): Buffer {
  const paths = ['package.json', 'README.md', 'LICENSE', ...ownManifest().files];
  const entries = paths
    .flatMap((path) => filesUnder(PACKAGE_ROOT, path))
    .map((file) => ({ name: `package/${file}`, data: readFileSync(join(PACKAGE_ROOT, file)) }));
  return gzipSync(createTar(entries, { attrs: { mode: '644', mtime: 0 } }));
}
