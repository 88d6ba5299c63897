import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { SHARED } from './needs.js';

/** The 50 real pages, the queries, and Chromium's answers. The pages' links lead to real sites: never follow them. */
export function realPages() {
  const answers = JSON.parse(readFileSync(`${SHARED}data/answers.json`, 'utf8'));
  const queries = JSON.parse(readFileSync(`${SHARED}data/queries.json`, 'utf8'));
  const read = (name: string) => readFileSync(`${SHARED}data/pages/${name}`);
  return { names: Object.keys(answers), answers, queries, read };
}

export function digestOf(text: string) {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}

export function answerOf(results: string[]) {
  return `${results.length}:${digestOf(results.join('\n'))}`;
}
