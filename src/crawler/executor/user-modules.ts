import { readFileSync, realpathSync, statSync } from 'node:fs';
import Module, { createRequire } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { createJiti, type Jiti, type ModuleCache } from 'jiti';
import { openCacheFolder } from '../../util/cache-folder.js';
import { SURFACE } from '../../util/own-files.js';
import { importSurface } from './surface.js';

const PACKAGE = 'weir-crawler';
const RESOLVE_HOOK = `export const resolve = (name, context, next) =>
  next(name === '${PACKAGE}' ? ${JSON.stringify(SURFACE)} : name, context);`;

type ResolveHook = (name: string, context: object, next: (name: string, context: object) => unknown) => unknown;

interface SyncHooks {
  registerHooks(hooks: { resolve: ResolveHook }): void;
}

const resolve: ResolveHook = (name, context, next) =>
  name === PACKAGE ? { url: SURFACE, shortCircuit: true } : next(name, context);

let loader: Promise<Jiti> | undefined;
/**
 * The users' files that jiti has run, by path. It would keep them in Node's cache, and take from there any CommonJS
 * package that was loaded before, without its default export.
 */
let modules: ModuleCache = {};

/** For a process that runs one command after another: the next import of a TypeScript file runs it again. */
export function forgetUserModules(): void {
  loader = undefined;
  modules = {};
}

async function createLoader(): Promise<Jiti> {
  const weir = await importSurface();
  return createJiti(import.meta.url, {
    virtualModules: { [PACKAGE]: weir },
    interopDefault: false,
    moduleCache: false,
    fsCache: openCacheFolder() ?? false,
    esmEvalTempFile: false,
  });
}

async function evaluate(filename: string): Promise<unknown> {
  const jiti = await (loader ??= createLoader());
  if (filename in modules) return modules[filename].exports;
  // A copy, so that no other import meets a file that has failed, or is only half run.
  const cache = { ...modules };
  try {
    return await jiti.evalModule(readFileSync(filename, 'utf8'), { filename, async: true, cache });
  } finally {
    for (const [path, module] of Object.entries(cache)) if (module.loaded) modules[path] ??= module;
  }
}

/** jiti leaves JavaScript to Node where it can, and Node would find the project's own copy of weir. */
async function hideOtherCopy(file: string): Promise<void> {
  const require = createRequire(file);
  let copy: string;
  try {
    copy = require.resolve(PACKAGE);
  } catch {
    return;
  }
  if (copy === fileURLToPath(SURFACE) || copy in require.cache) return;
  require.cache[copy] = Object.assign(new Module(copy), { exports: await importSurface(), loaded: true });
  // Node 26 warns of register(), and Node 20 has nothing else.
  if (Number.parseInt(process.versions.node) >= 26) (Module as unknown as SyncHooks).registerHooks({ resolve });
  else Module.register(`data:text/javascript,${encodeURIComponent(RESOLVE_HOOK)}`);
}

/** Imports a user's TypeScript or JavaScript file, in which `weir-crawler` is the weir that is running. */
export async function importUserModule(file: string): Promise<Readonly<Record<string, unknown>>> {
  if (file.endsWith('js')) await hideOtherCopy(file);
  const exported = await evaluate(realpathSync(file));
  // `module.exports = class ...` is a default export.
  return typeof exported === 'function' ? { default: exported } : (exported as Record<string, unknown>);
}

/**
 * Runs a user's files anew from the given texts, whatever the disk has, and gives the last one's exports. Each file must
 * come after those that it imports.
 */
export async function importSources(sources: ReadonlyMap<string, string>): Promise<Readonly<Record<string, unknown>>> {
  const jiti = await (loader ??= createLoader());
  // jiti leaves JSON to Node.
  const { cache: nodeCache } = createRequire(import.meta.url);
  const cache: ModuleCache = {};
  let exported: unknown;
  try {
    for (const [filename, text] of sources) {
      const source = text.replace(/^\ufeff/, '');
      if (filename.endsWith('.json'))
        nodeCache[filename] = Object.assign(new Module(filename), {
          exports: JSON.parse(source) as unknown,
          loaded: true,
        });
      else exported = await jiti.evalModule(source, { filename, async: true, cache, forceTranspile: true });
    }
  } finally {
    for (const filename of sources.keys()) delete nodeCache[filename];
  }
  return typeof exported === 'function' ? { default: exported } : (exported as Record<string, unknown>);
}

/** The file that an import in a user's file leads to, if there is one. */
export async function resolveUserModule(specifier: string, from: string): Promise<string | undefined> {
  const url = (await (loader ??= createLoader())).esmResolve(specifier, { parentURL: pathToFileURL(from), try: true });
  return url?.startsWith('file:') === true && statSync(new URL(url), { throwIfNoEntry: false })?.isFile()
    ? fileURLToPath(url)
    : undefined;
}
