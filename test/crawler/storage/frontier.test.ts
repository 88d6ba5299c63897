import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Environment } from '../../../src/crawler/storage/environment.js';
import { Frontier } from '../../../src/crawler/storage/frontier.js';
import { HeaderCipher } from '../../../src/crawler/storage/run-cipher.js';
import { openTables } from '../../../src/crawler/storage/tables.js';
import { scratchFolder } from '../../support/harness.js';

const slot = fc.constantFrom('a', 'b');
const steps = fc.array(
  fc.oneof(
    { weight: 5, arbitrary: fc.record({ add: slot, rank: fc.integer({ min: 0, max: 2 }) }) },
    { weight: 3, arbitrary: fc.record({ claim: slot }) },
    { weight: 2, arbitrary: fc.record({ remove: fc.nat() }) },
    { weight: 2, arbitrary: fc.constant({ isTurnOfSave: true }) },
  ),
  { minLength: 30, maxLength: 80 },
);
const inOrder = (keys, slotKey) => keys.filter((key) => key[1] === slotKey).sort((a, b) => a[2] - b[2] || a[3] - b[3]);

it('gives requests in order whether they are in memory, being saved or on the disk, and a resume has those saved', async () => {
  const folder = scratchFolder();
  const environment = new Environment(join(folder, 'frontier.mdb'));
  const { frontier: table } = openTables(environment);
  const cipher = new HeaderCipher(join(folder, 'key'));
  let run = 0;
  const property = fc.asyncProperty(steps, fc.boolean(), async (list, mayResume) => {
    const frontier = new Frontier(table, ++run, cipher, mayResume, 2000);
    let [saved, saving, isSaving, id] = [[], Promise.resolve(), false, 0];
    const [waiting, claimed, got, expected] = [[], new Set(), [], []];
    for (const step of list) {
      if (step.add !== undefined) {
        waiting.push([run, step.add, step.rank, id]);
        frontier.add(waiting.at(-1), { request: { url: `/${id++}`, headers: {} }, fingerprint: '' });
      } else if (step.claim !== undefined) {
        const due = inOrder(waiting, step.claim).find((key) => !claimed.has(key));
        const next = frontier.claim(step.claim);
        got.push([next?.key, next?.queued.request.url]);
        expected.push([due, due && `/${due[3]}`]);
        claimed.add(due);
      } else if (step.remove !== undefined && waiting.length > 0) {
        frontier.remove(waiting.splice(step.remove % waiting.length, 1)[0]);
      } else if ((isSaving = !isSaving)) {
        frontier.save(environment.batch);
        [saved, saving] = [[...waiting], environment.write(() => {})];
      } else {
        await saving;
        frontier.settle();
      }
    }
    await saving;
    expect(got).toEqual(expected);
    const resumed = new Frontier(table, run, cipher, true);
    for (const slotKey of mayResume ? ['a', 'b'] : [])
      for (const key of [...inOrder(saved, slotKey), undefined]) expect(resumed.claim(slotKey)?.key).toEqual(key);
  });
  await fc.assert(property, { seed: 11, numRuns: 60 }).finally(() => environment.close());
});
