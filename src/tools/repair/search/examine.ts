/** Examines a query together with those on its results, since a card and its contents often break together. */
import { type Finding, type QueryEvidence, type QueryFix, spread } from './evidence.js';
import { type ScopeOption, ScopeQuery } from './scope-query.js';
import { examineValueQuery } from './value-query.js';

interface Attempt {
  readonly option: ScopeOption;
  readonly inner: readonly Finding[];
}

function countLeft(findings: readonly Finding[]): number {
  return findings.reduce(
    (sum, { refusal, evidence }) => sum + (refusal === undefined ? 0 : 1 + evidence.query.descendants.length),
    0,
  );
}

/** The fewer queries are left broken, the better, and then the fewer that change. */
function rate({ option, inner }: Attempt): number {
  const fixes = inner.flatMap(({ fix }) => fix ?? []);
  const weak = fixes.filter(({ weakerBasis }) => weakerBasis !== undefined).length;
  return 100 * option.fit - 50 * countLeft(inner) - 5 * weak - fixes.length - option.cost / 5;
}

function overlaps(scope: ScopeQuery, a: string, b: string): boolean {
  return spread(scope.evidence.places, 5).some((place) => {
    const { tree } = place.page;
    const [ones, others] = [scope.run(a, place), scope.run(b, place)];
    return ones.some((one) =>
      others.some((other) => one < tree.end(Math.floor(other)) && other < tree.end(Math.floor(one))),
    );
  });
}

function examineScopeQuery(evidence: QueryEvidence): Finding[] {
  const scope = new ScopeQuery(evidence);
  const { reader } = scope;
  const buildTest =
    (path: string): Finding['accepts'] =>
    (text) =>
      spread(evidence.places, 200).every(
        (place) => scope.run(reader.unwrap(text), place).join() === scope.run(path, place).join(),
      );
  const examineInner = (path: string): Finding[] => scope.descend(path).flatMap(examineQuery);
  const sound = { evidence, accepts: buildTest(reader.current) };
  const fill = scope.measureFill(reader.current);
  const isEmpty = fill < 0.5;
  const own = isEmpty ? [] : examineInner(reader.current);
  const fit = scope.measureFit(reader.current);
  const hasLostCards = scope.hasKnownCards && (fill < 0.9 || (fit < 0.35 && scope.compareCounts(reader.current) < 0.6));
  if (!isEmpty && !hasLostCards && countLeft(own) === 0) return [sound, ...own];

  const attempts: Attempt[] = [];
  for (const option of scope.listOptions()) {
    if (sound.accepts(option.paths[0])) continue;
    const inner = examineInner(option.paths[0]);
    attempts.push({ option, inner });
    if (scope.hasKnownCards && inner.every(({ problem }) => problem === undefined)) break;
  }
  const [best, ...others] = attempts.sort((a, b) => rate(b) - rate(a));
  const isBetter =
    best !== undefined &&
    scope.hasKnownCards &&
    (countLeft(best.inner) < countLeft(own) || (hasLostCards && best.option.fit > fit + 0.08));
  if (!isEmpty && !isBetter) return [sound, ...own];
  const problem = isEmpty ? 'nothing' : fill < 0.9 ? 'partly' : 'other';
  const broken = { evidence, problem, accepts: sound.accepts } as const;
  const works = ({ inner }: Attempt): number => inner.filter(({ refusal }) => refusal === undefined).length;
  if (best === undefined || (!scope.hasKnownCards && works(best) * 2 <= best.inner.length))
    return [
      {
        ...broken,
        refusal: {
          status: 'dropped',
          reason: 'What it found is not on the new pages, and nothing there looks like it.',
        },
      },
    ];
  const [path] = best.option.paths;
  const rival = scope.hasKnownCards
    ? undefined
    : others.find((other) => works(other) >= works(best) && !overlaps(scope, path, other.option.paths[0]));
  if (rival !== undefined) {
    const reason = `What it found is not on the new pages, and ${rival.option.paths[0]} looks as much like it.`;
    return [{ ...broken, refusal: { status: 'ambiguous', reason, suggestion: path } }];
  }
  const weakerBasis = scope.hasKnownCards ? undefined : 'the number of results and what they hold';
  const fix: QueryFix = { texts: best.option.paths, notations: [], agreement: best.option.fit, weakerBasis };
  return [{ evidence, problem, fix, accepts: buildTest(path) }, ...best.inner];
}

/** Gives a finding for the query, and for each one on its results that can be judged. */
export function examineQuery(evidence: QueryEvidence): Finding[] {
  const { query, examples, places } = evidence;
  const filled = examples.filter(({ call }) => call.found.length > 0);
  // The new crawl may lack the very pages on which it worked.
  const hasOtherPlaces = places.length > examples.filter(({ after }) => after !== undefined).length;
  if (places.length === 0 || filled.every(({ after }) => after === undefined && !hasOtherPlaces)) return [];
  return query.children.size === 0 ? [examineValueQuery(evidence)] : examineScopeQuery(evidence);
}
