import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { UsageError } from './errors.js';

/** The optional peers in package.json, each with the version to install. */
const VERSIONS = {
  '@aws-sdk/client-s3': '3',
  '@aws-sdk/lib-storage': '3',
  libsql: '0.5',
  pg: '8',
  'hyparquet-writer': '0.17',
  bullmq: '6',
  ioredis: '6',
  'playwright-core': '1',
} as const;

export type OptionalPackage = keyof typeof VERSIONS;

/** Looks beside weir, and then in the current project, which differ when weir is linked or global. */
function pathOf(name: OptionalPackage): string | undefined {
  for (const from of [import.meta.url, join(process.cwd(), 'package.json')]) {
    try {
      return createRequire(from).resolve(name);
    } catch {
      continue;
    }
  }
  return undefined;
}

/** Throws the command that installs all of `names` that are missing. `purpose` goes before "needs the package". */
export function requirePackages(purpose: string, ...names: readonly OptionalPackage[]): string[] {
  const paths = names.flatMap((name) => pathOf(name) ?? []);
  if (paths.length === names.length) return paths;
  const missing = names.filter((name) => pathOf(name) === undefined);
  const command = `npm install ${missing.map((name) => `${name}@${VERSIONS[name]}`).join(' ')}`;
  const noun = missing.length === 1 ? 'package' : 'packages';
  throw new UsageError(`${purpose} needs the ${noun} ${missing.join(' and ')}. Run: ${command}`);
}

/** Of a CommonJS package, `default` is the one export that is sure to be there. */
export async function importOptional<Library>(purpose: string, name: OptionalPackage): Promise<Library> {
  const [path] = requirePackages(purpose, name);
  return (await import(pathToFileURL(path).href)) as Library;
}
