import { appended, numbered, Run } from '../../support/outputs.js';

export const GROWING = ['a.jsonl', 'a.json', 'a.xml'];
export const OLD = [{ id: 'old', name: 'x' }];

export async function paused(name, { old = [], mode = 'append' } = {}) {
  const folder = old.length > 0 ? (await appended(name, undefined, old)).folder : undefined;
  return new Run(folder).attempt({ [mode]: [name] }, numbered(0, 3), 'limited');
}
