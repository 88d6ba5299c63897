import { deserialize, serialize } from 'node:v8';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { findLost, restored, Snapshot } from '../../../src/crawler/executor/state/snapshot.js';
import { range } from '../../support/crawling.js';

class Tally {
  count = 0;
}

const makeFields = (size) => ({
  set: new Set(range(size)),
  map: new Map(range(size, (n) => [n, { hits: 0, tags: [] }])),
  list: range(size, (n) => ({ n })),
  nested: { byName: Object.fromEntries(range(size, (n) => [`k${n}`, [n]])), helper: () => 1 },
  tally: new Tally(),
  when: new Date(0),
  bytes: Buffer.alloc(4),
  match: null,
});

/** Saves a field as the journal does. */
function tracked(fields, name) {
  const snapshot = new Snapshot(fields[name], fields);
  const chunks = [];
  const save = () => {
    snapshot.look(fields[name]);
    const changed = snapshot.takeChunks();
    for (const [number, tokens] of changed) chunks[number] = deserialize(serialize(tokens));
    return changed.flatMap(([, tokens]) => tokens).length;
  };
  save();
  return { name, save, tokens: () => chunks.flat() };
}

const EDITS = [
  (f, n) => f.set.add(n),
  (f, n) => f.set.delete(n),
  (f, n) => (f.set.delete(n), f.set.add(n)),
  (f, n) => n % 50 === 0 && f.set.clear(),
  (f, n) => f.map.set(n, { hits: n, tags: [] }),
  (f, n) => f.map.has(n) && f.map.get(n).tags.push(BigInt(n)),
  (f, n) => f.map.delete(n),
  (f) => f.map.forEach((value) => value.hits++),
  (f, n) => f.list.push({ n }),
  (f) => f.list.pop(),
  (f) => f.list.shift(),
  (f, n) => n < f.list.length && f.list[n].n++,
  (f, n) => (f.list.length = Math.min(f.list.length, n + 100)),
  (f) => f.list.sort((a, b) => b.n - a.n),
  (f, n) => (f.list = f.list.filter((each) => each.n !== n)),
  (f, n) => (f.nested.byName[`k${n}`] ??= []).push(n),
  (f, n) => delete f.nested.byName[`k${n}`],
  (f) => f.tally.count++,
  (f, n) => f.when.setTime(n),
  (f, n) => (f.bytes[n % 4] = n),
  (f, n) => (f.match = /\d+/.exec(`no. ${n}`)),
];

it('rebuilds the fields, in their order, from the changes that each look gives', () => {
  const edit = fc.tuple(fc.constantFrom(...EDITS), fc.nat(220));
  const property = fc.property(
    fc.constantFrom(3, 125, 200),
    fc.array(fc.array(edit, { maxLength: 5 }), { minLength: 5 }),
    (size, pages) => {
      const fields = makeFields(size);
      const saved = Object.keys(fields).map((name) => tracked(fields, name));
      for (const edits of pages) {
        for (const [change, n] of edits) change(fields, n);
        for (const { save } of saved) save();
      }
      const resumed = makeFields(size);
      for (const { name, tokens } of saved) resumed[name] = restored(tokens(), resumed[name]);
      // Cloning also proves that no proxy is used.
      const comparable = (f) => structuredClone({ ...f, set: [...f.set], map: [...f.map], nested: f.nested.byName });
      expect(comparable(resumed)).toEqual(comparable(fields));
      expect(resumed.match?.index).toBe(fields.match?.index);
      expect([resumed.tally instanceof Tally, resumed.nested.helper()]).toEqual([true, 1]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
});

it('saves a bounded number of tokens for each page, however large the state has grown', () => {
  const fields = { seen: new Set(), byId: new Map(), rows: [], byName: {} };
  const add = (id) => (
    fields.seen.add(id),
    fields.byId.set(id, { id }),
    fields.rows.push((fields.byName[id] = { id }))
  );
  for (const n of range(5000)) add(`id${n}`);
  const saved = Object.keys(fields).map((name) => tracked(fields, name));
  for (const n of range(40)) {
    add(`new${n}`);
    for (const { save } of saved) expect(save()).toBeLessThanOrEqual(128);
  }
});

it.each([
  (fields) => fields.rows.pop(),
  (fields) => (fields.rows = []),
  (fields) => (fields.rows[7] = 'changed'),
  (fields) => (fields.earlier.n = 'changed'),
])('finds any change to a large field at once, also through an earlier reference: %#', (change) => {
  const earlier = { n: 0 };
  const fields = { earlier, rows: [...range(10_001), new Map(range(500, (n) => [n, n === 3 ? earlier : {}]))] };
  const { save, tokens } = tracked(fields, 'rows');
  expect(save()).toBe(0);
  change(fields);
  save();
  expect(restored(tokens(), undefined)).toEqual(fields.rows);
});

it('leaves alone what open() made, where the field has since been given something else', () => {
  const open = (regions = [{ name: 'north' }, { name: 'south' }]) => ({ regions, current: regions[0] });
  const fields = open();
  const { save, tokens } = tracked(fields, 'current');
  fields.current = fields.regions[1];
  save();
  const resumed = open();
  expect(restored(tokens(), resumed.current)).toEqual({ name: 'south' });
  expect(resumed).toEqual(open());
});

it.each([
  [() => () => 1, 'a function'],
  [() => ({ deep: [new URL('http://a.test/')] }), 'an object of the class URL'],
  [() => new Tally(), 'an object of the class Tally'],
  [() => new Set([{}]), 'a Map or a Set with objects as its keys'],
  [() => ((loop) => Object.assign(loop, { loop }))({}), 'an object that holds itself, or is nested too deeply'],
  [
    () => ((nodes) => nodes.map((node) => Object.assign(node, { links: [...nodes] })))(range(100, () => ({}))),
    'an object that holds itself, or is nested too deeply',
  ],
  [() => range(1e5).reduce((next) => ({ next }), null), 'an object that holds itself, or is nested too deeply'],
])("says what it can't save: %#", (make, what) => {
  const fields = { value: null };
  const { save, tokens } = tracked(fields, 'value');
  fields.value = make();
  save();
  expect(findLost(tokens())).toBe(what);
});
