import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, watch } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { prune } from '../../../src/crawler/storage/prune.js';
import { chooseRuns } from '../../../src/tools/cache/prune-choice.js';
import { WEIR } from '../../support/harness.js';
import { bodiesOf, sizeOf, twoRuns } from './upkeep.fixtures.js';

describe('prune', () => {
  it.each(['ledger.mdb', 'pages.mdb', 'pages/1.log', 'pages/3.log', 'pages.mdb.compact', 'ledger.mdb.compact'])(
    'loses nothing when it is killed as it writes %s, and the next one finishes',
    async (trigger) => {
      const { folder, dataDir, kept } = await twoRuns();
      const child = spawn(process.execPath, [WEIR, 'cache', 'prune', '--keep', '1'], { cwd: folder, stdio: 'ignore' });
      const watcher = watch(
        join(dataDir, dirname(trigger)),
        (_, name) => name === basename(trigger) && child.kill('SIGKILL'),
      );
      await once(child, 'exit').finally(() => watcher.close());
      expect(await bodiesOf(dataDir, 2)).toEqual(kept);
      expect([0, 200]).toContain((await bodiesOf(dataDir, 1)).length);
      await prune(dataDir, null, (all) => chooseRuns(all, { runs: [], keep: 1 }));
      expect(await bodiesOf(dataDir, 2)).toEqual(kept);
      expect(sizeOf(dataDir)).toBeLessThan(400_000);
      expect(readdirSync(dataDir).filter((name) => name.includes('compact'))).toEqual([]);
    },
  );
});
