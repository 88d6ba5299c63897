import { spawnSync } from 'node:child_process';

/** Tests run the build, so it must be current. A type error is printed, and fails `npm test` before it comes here. */
export function setup({ config }) {
  spawnSync(process.execPath, ['scripts/build.mjs'], { cwd: config.root, stdio: 'inherit' });
}
