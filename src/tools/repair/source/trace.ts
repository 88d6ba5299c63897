/** Learns which literal each query comes from, by running a copy of the spider in which the literals are marked. */
import type { SpiderContext } from '../context.js';
import type { PageSample } from '../history/sample.js';
import type { SpiderQuery } from '../recording/query.js';
import { writeMark } from '../recording/recorder.js';
import { spread } from '../search/evidence.js';
import { findLiterals, type QueryLiteral } from './literals.js';

const PAGES_OF_QUERY = 6;
const MOST_SINGLE_RUNS = 20;

/**
 * For each literal with the text of one of `wanted`, every query that it becomes. So it doesn't matter through which
 * constants, objects and functions it gets there.
 */
export async function traceLiterals(
  context: SpiderContext,
  sample: PageSample,
  wanted: readonly SpiderQuery[],
): Promise<Map<QueryLiteral, Set<SpiderQuery>>> {
  const texts = new Set(wanted.map(({ text }) => text).filter((text) => text !== ''));
  const literals = findLiterals(context.source, texts);
  const queries = sample.recorder.queries.filter(({ text }) => texts.has(text));
  const byKey = new Map(queries.map((query) => [query.key, query]));
  const trials = [...sample.old.values()];
  // One query may come from different literals on different pages, as in the branches of an `if`.
  const isShared = literals.length > texts.size;
  const only = queries.flatMap((query) =>
    spread(
      trials.filter(({ calls }) => calls.some((call) => call.query === query)),
      isShared ? Infinity : PAGES_OF_QUERY,
    ).map(({ stored }) => stored),
  );
  const uses = new Map<QueryLiteral, Set<SpiderQuery>>();
  const run = async (marked: readonly QueryLiteral[]): Promise<void> => {
    const recorder = sample.createRecorder();
    const edits = marked.map(({ file, end }, number) => ({ file, start: end, end, text: writeMark(number) }));
    // A literal that is no query, such as an import's path, may break the spider once it is marked.
    await context.runTrial(sample.before, { recorder, only, edits }, () => {}).catch(() => {});
    for (const { key, marks, text } of recorder.queries)
      for (const literal of Array.from(marks, (number) => marked[number]).filter(({ value }) => value === text)) {
        const query = byKey.get(key);
        if (query !== undefined) uses.set(literal, (uses.get(literal) ?? new Set<SpiderQuery>()).add(query));
      }
  };
  if (literals.length > 0) await run(literals);
  const traced = new Set([...uses.values()].flatMap((each) => [...each]));
  if (
    literals.length > 1 &&
    queries.some((query) => !traced.has(query) && literals.some(({ value }) => value === query.text))
  )
    for (const literal of literals.slice(0, MOST_SINGLE_RUNS)) await run([literal]);
  return uses;
}
