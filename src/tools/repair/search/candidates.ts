/** Tries selectors on the new pages, and scores each by the old values that it finds again. */
import type { NodeRef } from '../../../document/tree/node-ref.js';
import { ROOT } from '../../../document/tree/records.js';
import { groupBy } from '../../../util/group-by.js';
import type { QueryResult } from '../recording/query.js';
import { squeeze } from '../selectors/page-text.js';
import { BRITTLE_COST } from '../selectors/paths.js';
import type { SelectorTarget } from '../selectors/syntax.js';
import { compareLists, mean, onlyNodes, type QueryPlace, spread } from './evidence.js';
import { buildTrimmer, type KeyMaker, makeExactKeys, makeLooseKeys } from './keys.js';
import { findScopeOf } from './locate.js';
import { buildProfile, type NodeProfile } from './profile.js';
import { addProposals, listAims, type Proposals } from './proposals.js';
import type { ResultReader } from './reader.js';

const FIRST_SEEDS = 2;
const MOST_SEEDS = 8;
const SCREENING_PAGES = 7;
const KEPT_GROUPS = 12;
const KEPT_OF_EACH_GROUP = 4;
/** A path that is one name, or the entries of a list that has one, in CSS or in XPath. */
const ONE_NAME = /^[.#[][^ :]*(?::|$| li)|^\.?\/\/\*\[[^\]]*\](?:\/\/?li)?(?:$|\/\/?text\(\)|\/@)/;

/** What a query gave at one place. */
export interface PlaceReading {
  readonly place: QueryPlace;
  readonly results: readonly QueryResult[];
  readonly values: readonly string[];
}

/** A known reading, and the place at which a selector should give the same. */
export interface Expectation {
  readonly known: PlaceReading;
  readonly place: QueryPlace;
}

export interface TriedSelector {
  readonly path: string;
  readonly cost: number;
  readonly readings: readonly PlaceReading[];
  /** If it is a list for several templates, the path for each. */
  readonly parts?: readonly string[];
}

export interface ScoredCandidate extends TriedSelector {
  readonly keys: readonly (readonly string[])[];
  /** For each expectation, from 0 to 1. */
  readonly hits: readonly number[];
  /** The mean of the hits where a value is expected. */
  readonly agreement: number;
  /** The mean of all hits, and what that would be if the values were dealt out at random. */
  readonly overall: number;
  readonly chance: number;
}

export function readAt(reader: ResultReader, path: string, place: QueryPlace): PlaceReading {
  const results = reader.run(path, place);
  return { place, results, values: reader.read(place.page, results, path) };
}

export function profileReadings(readings: readonly PlaceReading[]): NodeProfile {
  return buildProfile(
    readings.flatMap(({ place, results, values }) => {
      const ref: NodeRef | undefined = onlyNodes(results).at(0);
      return ref === undefined || values.length === 0
        ? []
        : { page: place.page, scope: findScopeOf(place, ref) ?? ROOT, ref };
    }),
  );
}

function countShares(keys: readonly (readonly string[])[]): Map<string, number> {
  const groups = groupBy(keys, (list) => list.join('\0'));
  return new Map(Array.from(groups, ([key, { length }]) => [key, length / keys.length]));
}

/** How well each list of keys agrees with those that are expected at the other places. */
export function measureChance(known: readonly (readonly string[])[], keys: readonly (readonly string[])[]): number {
  const { length } = known;
  if (length < 2) return 0;
  if (known.some((list) => list.length > 1)) {
    const shifts = spread([...known.keys()].slice(1), 4);
    return mean(shifts.flatMap((shift) => keys.map((list, at) => compareLists(known[(at + shift) % length], list))));
  }
  const counts = groupBy(known, (list) => list.join('\0'));
  return mean(
    keys
      .map((list, at) => ((counts.get(list.join('\0'))?.length ?? 0) - compareLists(known[at], list)) / (length - 1))
      .map((share) => Math.max(share, 0)),
  );
}

export class CandidateSearch {
  /** The indexes of the expectations that have a value. */
  readonly filled: readonly number[];
  /** All the known values, without their white space. */
  readonly values: ReadonlySet<string>;
  private readonly trim: (value: string) => string;
  private readonly knownKeys: Map<KeyMaker, string[][]> = new Map();

  constructor(
    readonly reader: ResultReader,
    readonly expectations: readonly Expectation[],
    private readonly kind?: SelectorTarget,
  ) {
    this.filled = [...expectations.keys()].filter((at) => expectations[at].known.values.length > 0);
    const values = expectations.flatMap(({ known }) => known.values);
    this.values = new Set(values.map(squeeze));
    this.trim = buildTrimmer(values);
  }

  evaluate(path: string, cost: number): TriedSelector {
    return { path, cost, readings: this.expectations.map(({ place }) => readAt(this.reader, path, place)) };
  }

  readKnownKeys(makeKeys: KeyMaker): string[][] {
    let keys = this.knownKeys.get(makeKeys);
    if (keys === undefined)
      this.knownKeys.set(makeKeys, (keys = makeKeys(this.expectations.map(({ known }) => known.values))));
    return keys;
  }

  score(candidate: TriedSelector, makeKeys: KeyMaker): ScoredCandidate {
    const known = this.readKnownKeys(makeKeys);
    const keys = makeKeys(candidate.readings.map(({ values }) => values));
    const hits = keys.map((list, at) => compareLists(known[at], list));
    const chance = measureChance(known, keys);
    return {
      ...candidate,
      keys,
      hits,
      agreement: mean(this.filled.map((at) => hits[at])),
      overall: mean(hits),
      chance,
    };
  }

  /** Selectors for the values at some of the expectations, each tried at all of them. */
  find(among: readonly number[] = this.filled): TriedSelector[] {
    const candidates = new Map<string, TriedSelector>();
    const tried = new Set<string>();
    let left = this.order(among);
    for (let seeds = 0; left.length > 0 && seeds < MOST_SEEDS;) {
      const proposals: Proposals = new Map();
      const used: number[] = [];
      let looked = 0;
      for (; looked < left.length && used.length < FIRST_SEEDS; looked++)
        if (this.propose(left[looked], proposals)) used.push(left[looked]);
      seeds += FIRST_SEEDS;
      const fresh = [...proposals].filter(([path]) => !tried.has(path) && !this.quotesValue(path));
      for (const [path] of fresh) tried.add(path);
      for (const [path, cost] of this.screen(fresh, used, among)) candidates.set(path, this.evaluate(path, cost));
      // Pages on which the best so far finds nothing may have another template.
      const [best] = [...candidates.values()]
        .map((each) => this.score(each, makeLooseKeys))
        .sort((a, b) => b.agreement - a.agreement);
      left = left
        .slice(looked)
        .filter((at) => best === undefined || best.agreement < 0.7 || best.keys[at].length === 0);
    }
    return [...candidates.values()];
  }

  /** One of several values, such as a tag, may look like the label of the next. */
  private quotesValue(path: string): boolean {
    const { values } = this;
    const quoted = path.matchAll(/(?:contains\((?:\., )?|normalize-space\(\)=)"([^"]*)"/g);
    return values.size > 1 && [...quoted].some(([, text]) => values.has(squeeze(text)));
  }

  /** Rare values first, since they stand in fewer places by accident. */
  private order(among: readonly number[]): number[] {
    const known = this.readKnownKeys(makeExactKeys);
    const shares = countShares(known);
    const share = (at: number): number => shares.get(known[at].join('\0')) ?? 0;
    return [...new Set([...spread(among, FIRST_SEEDS), ...spread(among, 40)])].sort((a, b) => share(a) - share(b));
  }

  private propose(at: number, to: Proposals): boolean {
    const { known, place } = this.expectations[at];
    const sought = {
      before: known.place.page,
      results: onlyNodes(known.results),
      values: known.values,
      trim: this.trim,
      kind: this.kind,
    };
    const aims = listAims(this.reader, place, sought);
    addProposals(to, this.reader, place, aims);
    return aims.length > 0;
  }

  /** Keeps the cheapest of those that do best at a few places. */
  private screen(
    proposals: readonly [string, number][],
    seeds: readonly number[],
    among: readonly number[],
  ): [string, number][] {
    const empty = [...this.expectations.keys()].filter((at) => this.expectations[at].known.values.length === 0);
    const chosen = [...new Set([...seeds, ...spread(among, SCREENING_PAGES), ...spread(empty, 2)])].map(
      (at) => this.expectations[at],
    );
    const few = new CandidateSearch(this.reader, chosen);
    const spell = (path: string, some: readonly Expectation[]): string =>
      some.map(({ place }) => this.reader.run(path, place).join()).join(';');
    const cheapest = (group: readonly [string, number][], most: number): [string, number][] =>
      // One with a variable may serve the other queries of its literal, and a generated name holds on any template.
      group.filter(
        ([path, cost], at) => at < most || path.includes('$') || (cost >= BRITTLE_COST && ONE_NAME.test(path)),
      );
    const atSeeds = chosen.slice(0, seeds.length);
    const holders = [
      ...groupBy(
        proposals.toSorted((a, b) => a[1] - b[1]),
        ([path]) => spell(path, atSeeds),
      ).values(),
    ]
      .filter(([[path]]) => atSeeds.some(({ place, known }) => this.mayHold(path, place, known)))
      .flatMap((group) => cheapest(group, 2 * KEPT_OF_EACH_GROUP));
    const scored = Array.from(groupBy(holders, ([path]) => spell(path, chosen)).values(), (group) => {
      const [[path, cost]] = group.sort((a, b) => a[1] - b[1]);
      const candidate = few.evaluate(path, cost);
      const exact = few.score(candidate, makeExactKeys).overall;
      return {
        group,
        cost,
        hits: exact > 0.5 ? exact : Math.max(exact, few.score(candidate, makeLooseKeys).overall * 0.99),
      };
    });
    return scored
      .sort((a, b) => b.hits - a.hits || a.cost - b.cost)
      .slice(0, KEPT_GROUPS)
      .flatMap(({ group }, at) =>
        cheapest(group, at < KEPT_GROUPS / 3 ? KEPT_OF_EACH_GROUP : 1).slice(0, 2 * KEPT_OF_EACH_GROUP),
      );
  }

  private mayHold(path: string, place: QueryPlace, { values: known, results: old }: PlaceReading): boolean {
    const results = this.reader.run(path, place);
    if (results.length > 5 * Math.max(old.length, known.length) + 10) return false;
    const values = this.reader.read(place.page, results, path);
    if (values.join('').length > 5 * known.join('').length + 200) return false;
    const spell = (text: string): string => text.toLowerCase().replaceAll(/[^\p{L}\p{N}]/gu, '');
    const all = spell(values.join(''));
    return values.length > 0 && spread(known, 5).some((value) => all.includes(spell(this.trim(value))));
  }
}
