/** Tells whether two runs or two machines have the same spider, wherever each keeps it. */
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join, posix, sep } from 'node:path';
import { UsageError } from '../../util/errors.js';
import { VERSION } from '../../util/version.js';
import { digestOf } from '../model/fingerprint.js';
import { resolveUserModule } from './user-modules.js';

/** A digest for each of the spider's files, and a version for each package that they import. */
export type Manifest = Readonly<Record<string, string | undefined>>;

const SPIDER_FILE = "the spider's file";
const WEIR = 'weir-crawler';
const VERSION_MARK = 'version ';
/** The text is searched, since a loader's own record would miss what is imported later, or by Node itself. */
const SPECIFIER = /\b(?:from|import|require)\s*\(?\s*(['"`])([^'"`\n]+)\1/g;
const COMMENT_LINE = /^\s*\/\/.*/gm;
const TYPE_IMPORT = /\b(?:import|export)\s+type\s+(?:\{[^}]*\}|[\w$* ]+?)\s*from\b/g;
const PACKAGE_NAME = /^(?:@[^/]+\/)?[^/]+/;

function versionOf(name: string, from: string): string | undefined {
  for (let folder = dirname(from); ; folder = dirname(folder)) {
    const file = join(folder, 'node_modules', name, 'package.json');
    if (existsSync(file)) return (JSON.parse(readFileSync(file, 'utf8')) as { version?: string }).version;
    if (folder === dirname(folder)) return undefined;
  }
}

interface Import {
  readonly specifier: string;
  /** The real path of the file that it leads to. */
  readonly path: string;
  readonly isPackage: boolean;
}

/** What a user's file imports, but for weir and Node's own modules. */
export async function listImports(file: string, source: string): Promise<Import[]> {
  if (!/\.[cm]?[jt]sx?$/.test(file)) return [];
  const imports: Import[] = [];
  for (const [, , specifier] of source.replaceAll(COMMENT_LINE, '').replaceAll(TYPE_IMPORT, '').matchAll(SPECIFIER)) {
    const found = isBuiltin(specifier) || specifier === WEIR ? undefined : await resolveUserModule(specifier, file);
    if (found === undefined) continue;
    const path = realpathSync(found);
    imports.push({
      specifier,
      path,
      isPackage: !specifier.startsWith('.') && path.includes(`${sep}node_modules${sep}`),
    });
  }
  return imports;
}

export async function manifestOf(spiderFile: string): Promise<Manifest> {
  const manifest = new Map([[WEIR, VERSION_MARK + VERSION]]);
  // The loop reaches what it adds.
  const labels = new Map([[realpathSync(spiderFile), SPIDER_FILE]]);
  for (const [file, label] of labels) {
    // Git may check a file out with either kind of line end.
    const source = readFileSync(file, 'latin1')
      .replace(/^\xef\xbb\xbf/, '')
      .replaceAll('\r\n', '\n');
    manifest.set(label, digestOf((manifest.get(label) ?? '') + source));
    for (const { specifier, path, isPackage } of await listImports(file, Buffer.from(source, 'latin1').toString())) {
      const isRelative = specifier.startsWith('.');
      if (isPackage) {
        const name = PACKAGE_NAME.exec(specifier)?.[0] ?? specifier;
        manifest.set(name, VERSION_MARK + (versionOf(name, file) ?? 'unknown'));
      } else if (!labels.has(path))
        labels.set(path, isRelative ? posix.join(posix.dirname(label), specifier) : specifier);
    }
  }
  return Object.fromEntries(manifest);
}

/** Of the helper files and the packages that a spider's file imports. A spider that a program has made has no file. */
export async function digestImports(spiderFile: string): Promise<string | undefined> {
  if (spiderFile === '') return undefined;
  const { [WEIR]: _version, [SPIDER_FILE]: _own, ...imports } = await manifestOf(spiderFile);
  return digestOf(JSON.stringify(imports));
}

/** A clause for each thing that differs. */
export function differencesOf(workers: Manifest, coordinators: Manifest): string[] {
  return Object.keys({ ...coordinators, ...workers }).flatMap((name) => {
    const [own, theirs] = [workers[name], coordinators[name]];
    if (own === theirs) return [];
    if (own === undefined || theirs === undefined)
      return `only the ${own === undefined ? 'coordinator' : 'worker'} has ${name}`;
    const isPackage = own.startsWith(VERSION_MARK) && theirs.startsWith(VERSION_MARK);
    return isPackage ? `${name} is ${own} on the worker and ${theirs} on the coordinator` : `${name} differs`;
  });
}

/** Throws unless this worker has the coordinator's code. */
export async function checkManifest(spiderFile: string, name: string, coordinators: Manifest): Promise<void> {
  const differences = differencesOf(await manifestOf(spiderFile), coordinators);
  if (differences.length > 0)
    throw new UsageError(
      `The worker is refused, because it has different code for "${name}" than the coordinator: ` +
        `${differences.join('; ')}. Put the same files on both machines.`,
    );
}
