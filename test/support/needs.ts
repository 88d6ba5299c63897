import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, it } from 'vitest';

export const SHARED = fileURLToPath(new URL('../../../shared/', import.meta.url));

/** A suite that needs something from outside the checkout. Without it the suite is skipped, or in CI fails. */
export function describeNeeding(what: string, isPresent: boolean, title: string, suite: () => void) {
  if (isPresent) return describe(title, suite);
  return describe(title, () => {
    it(`needs ${what}`, (context) => {
      if (process.env.CI === 'true') throw new Error(`${what} is missing, and CI must run every suite.`);
      process.stderr.write(`Skipped "${title}": ${what} is missing.\n`);
      context.skip(`${what} is missing`);
    });
  });
}

export function describeWithShared(title: string, suite: () => void) {
  return describeNeeding('the public test data in ../shared', existsSync(`${SHARED}data`), title, suite);
}
