// Installs what is missing and builds, so that `npm start` and `npm test` work in a fresh clone.
// Folders named as arguments have packages of their own, which are installed too.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

function npm(command, cwd) {
  const { status } = spawnSync(`npm ${command}`, {
    cwd,
    shell: true,
    stdio: ['ignore', process.stderr, process.stderr],
  });
  if (status !== 0) process.exit(status ?? 1);
}

for (const folder of ['.', ...process.argv.slice(2)]) {
  const { dependencies, devDependencies } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const isInstalled = (name) => existsSync(`${folder}/node_modules/${name}/package.json`);
  if (Object.keys({ ...dependencies, ...devDependencies }).every(isInstalled)) continue;
  // Every native dependency comes prebuilt, so no install script needs to run.
  npm('ci --include=dev --ignore-scripts --no-audit --no-fund', folder);
}
await import('./build.mjs');
