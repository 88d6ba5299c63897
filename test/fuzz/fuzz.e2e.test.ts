import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { CHECKOUT } from '../support/harness.js';
import { describeWithChromium } from '../support/needs.js';

describeWithChromium('the fuzzer', () => {
  it("finds no tree that differs from Chromium's in a short seeded run", async () => {
    const args = ['test/fuzz/run.mjs', '--from', '1000000', '--count', '5000', '--chromium', '1'];
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: CHECKOUT }).catch((error) => error);
    expect(stdout).toMatch(/^5000 inputs, 5000 compared with Chromium, \d+ known departures, 0 findings$/m);
  });
});
