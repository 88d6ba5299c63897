// Compiles src/ to build/, bundles that into dist/, and compiles the WebAssembly. It skips what is up to date.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** The AssemblyScript modules: the entry, all that it reads, and its pages of memory. */
const WASM_MODULES = {
  kernel: {
    entry: 'src/document/html/kernel/assembly/index.ts',
    inputs: ['src/document/html/kernel', 'src/document/tree/layout.ts'],
    pages: 72,
  },
  network: {
    entry: 'src/document/extract/article/assembly/network.ts',
    inputs: ['src/document/extract/article/assembly', 'src/document/extract/article/network-layout.ts'],
    pages: 1,
  },
};

async function succeeds(file, args = []) {
  const [status] = await once(spawn(process.execPath, [file, ...args], { stdio: 'inherit' }), 'exit');
  return status === 0;
}

function runTool(packageName, command) {
  const [name, ...args] = command.split(' ');
  const { bin } = JSON.parse(readFileSync(`node_modules/${packageName}/package.json`, 'utf8'));
  return succeeds(join('node_modules', packageName, bin[name]), args);
}

function filesAt(path) {
  const names = statSync(path).isFile() ? [''] : readdirSync(path, { recursive: true, encoding: 'utf8' }).sort();
  return names.map((name) => join(path, name)).filter((file) => statSync(file).isFile());
}

/** Runs `make`, unless `output` is still the file that it made from these same inputs. */
async function makeIfStale({ inputs, output, stamp }, make) {
  const hash = createHash('sha256');
  for (const file of ['scripts/build.mjs', ...inputs.flatMap(filesAt)]) hash.update(file).update(readFileSync(file));
  const digest = hash.digest('hex');
  const state = () => `${digest} ${statSync(output, { throwIfNoEntry: false })?.mtimeMs}`;
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === state()) return;
  if (await make()) writeFileSync(stamp, state());
  else process.exitCode = 1;
}

async function compileAndBundle() {
  // tsc would leave the output of a source file that has moved.
  for (const folder of ['build', 'dist'])
    for (const name of readdirSync(folder))
      if (!/\.wasm(?:\.stamp)?$/.test(name)) rmSync(join(folder, name), { recursive: true });
  const checks = await Promise.all(['tsc', 'tsc -p src/tools/ui/client'].map((each) => runTool('typescript', each)));
  return (await succeeds('scripts/bundle.mjs')) && !checks.includes(false);
}

for (const folder of ['build', 'dist']) mkdirSync(folder, { recursive: true });
const compilerVersion = 'node_modules/assemblyscript/package.json';
await Promise.all([
  makeIfStale(
    {
      inputs: ['src', 'tsconfig.json', 'package-lock.json', 'scripts/bundle.mjs'],
      output: 'dist/index.js',
      stamp: 'build/source.stamp',
    },
    compileAndBundle,
  ),
  ...Object.entries(WASM_MODULES).map(([name, { entry, inputs, pages }]) =>
    makeIfStale(
      { inputs: [...inputs, compilerVersion], output: `dist/${name}.wasm`, stamp: `build/${name}.wasm.stamp` },
      () =>
        runTool(
          'assemblyscript',
          `asc ${entry} --outFile dist/${name}.wasm --optimizeLevel 3 --enable simd --runtime stub --noAssert ` +
            `--initialMemory ${pages} --maximumMemory ${pages} --use abort= --disableWarning 112`,
        ),
    ),
  ),
]);
