import { readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { filesUnder, ownManifest, ownTarball, PACKAGE_ROOT } from './own-package.js';
import type { Template } from './template-names.js';
import { writeNewFiles } from './write-files.js';

const COMMON_FILES = ['README.md', 'tsconfig.json', 'weir.config.ts'];
/** A project gets the versions that weir is tested with. */
const TOOLS = ['@types/node', 'typescript', 'vitest'];

function packageNameFor(folder: string): string {
  const words = basename(resolve(folder))
    .toLowerCase()
    .match(/[a-z\d]+/g);
  return words?.join('-').slice(0, 100) ?? 'crawler';
}

export function createProject(folder: string, template: Template): void {
  const { name, version, engines, devDependencies } = ownManifest();
  const tarball = `vendor/${name}-${version}.tgz`;
  const manifest = {
    name: packageNameFor(folder),
    private: true,
    type: 'module',
    engines,
    scripts: { test: 'vitest run', typecheck: 'tsc' },
    dependencies: { [name]: `file:${tarball}` },
    devDependencies: Object.fromEntries(TOOLS.map((tool) => [tool, devDependencies[tool]])),
  };
  const templates = join(PACKAGE_ROOT, 'templates');
  const own = join(templates, template);
  const files = new Map<string, string | Uint8Array>([
    ['package.json', `${JSON.stringify(manifest, null, 2)}\n`],
    // npm leaves a file called .gitignore out of a package.
    ['.gitignore', readFileSync(join(templates, 'gitignore'))],
    ['test/snapshots.test.ts', readFileSync(join(templates, 'snapshots.test.ts'))],
    ...COMMON_FILES.map((file) => [file, readFileSync(join(templates, file))] as const),
    ...filesUnder(own, '').map((file) => [file, readFileSync(join(own, file))] as const),
    [tarball, ownTarball()],
  ]);
  writeNewFiles(folder, files);
}
