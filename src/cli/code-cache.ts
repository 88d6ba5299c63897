/** Loads the bundle's files with V8's code cache, which takes a quarter off a short run. Node 20 has no such cache of its own. */
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import Module, { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';
import { addChecksum, stripChecksum } from '../crawler/storage/checksum.js';

type Wrapper = (exports: unknown, require: (name: string) => unknown, file: string, folder: string) => void;

export class CodeCache {
  private readonly folder: string;
  /** The scripts that were compiled from their source, by the path of their cache. */
  private readonly unsaved: Map<string, { readonly script: Script; readonly sourceSum: string }> = new Map();

  constructor(cacheFolder: string) {
    this.folder = join(cacheFolder, `code-${process.version}-${process.arch}`);
  }

  /** As `require()`, with which it shares its modules. */
  load(file: string): unknown {
    const require = createRequire(file);
    const script = file in require.cache ? undefined : this.compile(file);
    if (script === undefined) return require(file);
    const module = Object.assign(new Module(file), { filename: file, loaded: true });
    const requireOwn = (name: string): unknown =>
      name.startsWith('./') ? this.load(join(dirname(file), name)) : require(name);
    require.cache[file] = module;
    (script.runInThisContext() as Wrapper)(module.exports, requireOwn, file, dirname(file));
    return module.exports;
  }

  /** It saves the functions that have run by now too. */
  save(): void {
    for (const [path, { script, sourceSum }] of this.unsaved) {
      const code = addChecksum(sourceSum, script.createCachedData());
      const draft = `${path}.${process.pid}`;
      try {
        mkdirSync(this.folder, { recursive: true, mode: 0o700 });
        writeFileSync(draft, code, { mode: 0o600 });
        renameSync(draft, path);
      } catch {
        // The disk is full or read-only, and the next command compiles again.
        if (existsSync(draft)) rmSync(draft);
      }
    }
    this.unsaved.clear();
  }

  private compile(filename: string): Script | undefined {
    const source = readFileSync(filename);
    const [path, sourceSum] = [join(this.folder, basename(filename, '.cjs')), String(crc32(source))];
    const cachedData = readCode(path, sourceSum);
    // Only what Node has compiled itself can import a module.
    if (cachedData === undefined && source.includes('import(')) return undefined;
    const wrapped = `(function (exports, require, __filename, __dirname) {${source.toString()}\n})`;
    const script = new Script(wrapped, { filename, cachedData });
    if (script.cachedDataRejected !== false) this.unsaved.set(path, { script, sourceSum });
    return script;
  }
}

/** V8 would take the code of another source of the same length, and crash on code that is damaged. */
function readCode(path: string, sourceSum: string): Buffer | undefined {
  try {
    return stripChecksum(sourceSum, readFileSync(path));
  } catch {
    return undefined;
  }
}
