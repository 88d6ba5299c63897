import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { CHROMIUM } from './chromium.js';

export const SHARED = fileURLToPath(new URL('../../../shared/', import.meta.url));

/** A suite that needs something from outside the checkout. Without it the suite is skipped, or in CI fails. */
export function describeNeeding(what: string, isPresent: boolean, title: string, suite: () => void) {
  const missing = () => {
    it(`needs ${what}`, (context) => {
      expect(process.env.CI, `${what} is missing, and CI must run every suite`).not.toBe('true');
      process.stderr.write(`Skipped "${title}": ${what} is missing.\n`);
      context.skip(`${what} is missing`);
    });
  };
  describe(title, () => {
    (isPresent ? suite : missing)();
  });
}

export function describeWithShared(title: string, suite: () => void) {
  describeNeeding('the public test data in ../shared', existsSync(`${SHARED}data`), title, suite);
}

export function describeWithChromium(title: string, suite: () => void) {
  describeNeeding('Chromium on the PATH', CHROMIUM !== undefined, title, suite);
}

/** For `unshare`: a mount namespace of its own, so that a small disk is seen by nothing else and goes with the process. */
export const UNSHARE_MOUNTS = ['--user', '--map-root-user', '--mount'];

export function describeWithMounts(title: string, suite: () => void) {
  const mayMount = spawnSync('unshare', [...UNSHARE_MOUNTS, 'mount', '-t', 'tmpfs', 'tmpfs', '/mnt']).status === 0;
  describeNeeding('a mount namespace', mayMount, title, suite);
}
