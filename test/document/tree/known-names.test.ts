import { expect, it } from 'vitest';
import { KNOWN_NAMES, Name } from '../../../src/document/tree/known-names.js';

it('spells each member of Name at its own id', () => {
  const members = Object.entries(Name).filter(([, id]) => typeof id === 'number' && id > 0);
  expect(members.length).toBeGreaterThan(100);
  for (const [member, id] of members) expect(KNOWN_NAMES[id].replace('-', '')).toBe(member.toLowerCase());
});

it('lists no name twice', () => {
  expect(new Set(KNOWN_NAMES).size).toBe(KNOWN_NAMES.length);
});
