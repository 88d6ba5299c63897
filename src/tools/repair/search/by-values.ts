/** Chooses the selector that finds a query's old values again, or says why the values don't decide. */
import { nodeOfRef } from '../../../document/tree/node-ref.js';
import { ROOT } from '../../../document/tree/records.js';
import { BRITTLE_COST } from '../selectors/paths.js';
import {
  type TriedSelector,
  CandidateSearch,
  measureChance,
  profileReadings,
  type PlaceReading,
  type ScoredCandidate,
} from './candidates.js';
import { areNested, countWins, isDecisive, isOtherField, isSameField } from './decoys.js';
import { mean, onlyNodes, type Refusal } from './evidence.js';
import { type KeyMaker, makeExactKeys, makeLooseKeys, readNumber } from './keys.js';
import { findScopeOf, locateValue } from './locate.js';
import { buildProfile, compareProfiles, type NodeProfile, type Resemblance } from './profile.js';
import { nameKind } from './proposals.js';
import { isMisled, isStray } from './strays.js';

/** The share of old values that a selector must find: by itself, with nothing against it, and with a label or a name. */
const AGREEMENT = { clear: 0.75, likely: 0.6, least: 0.45 } as const;
/** So few characters in all could agree by accident. */
const LEAST_CHARACTERS = 6;
/** An agreement so many standard deviations above chance is none of chance's doing. */
const CLEAR_DEVIATIONS = 4;
const MOST_TEMPLATES = 4;
const LEAST_PAGES_OF_TWINS = 6;
const MONEY = /\p{Sc}/u;
/** A list of names is worse than one generated name, and better than a position. */
const LIST_COST = BRITTLE_COST + 0.5;
/** Under 1, so that a value which is the same on every page still counts. */
const CHANCE_WEIGHT = 0.9;

export interface Contender extends ScoredCandidate {
  readonly resemblance: Resemblance;
  readonly rank: number;
}

export interface ValueChoice {
  readonly best: Contender;
  /** With the best's values, the cheapest first. */
  readonly equals: readonly Contender[];
  readonly notations: readonly Contender[];
}

function isCorroborated({ label, names, isSamePosition, isHeading, isSameCaption }: Resemblance): boolean {
  return label === 'same' || isSameCaption || (label !== 'other' && (names >= 0.5 || isSamePosition || isHeading));
}

function spellValues({ readings }: TriedSelector): string {
  return JSON.stringify(readings.map(({ values }) => values));
}

export class ValueJudge {
  readonly profile: NodeProfile;
  /** What a perfect selector would score above chance. */
  private readonly scale: number;
  /** Few pages share a value, so none stands on a page by accident. */
  private readonly isDistinctive: boolean;

  constructor(readonly search: CandidateSearch) {
    this.profile = profileReadings(search.expectations.map(({ known }) => known));
    const known = search.readKnownKeys(makeExactKeys);
    this.scale = 1 - CHANCE_WEIGHT * measureChance(known, known);
    const { filled } = search;
    this.isDistinctive = filled.length > 1 && new Set(filled.map((at) => known[at].join())).size > 0.8 * filled.length;
  }

  /** Gives nothing if the old values are not on the new pages. `current` is the query as it is. */
  choose(current: TriedSelector): ValueChoice | Refusal | undefined {
    const candidates = this.search.find();
    let refusal: Refusal | undefined;
    for (const makeKeys of [makeExactKeys, makeLooseKeys]) {
      const all = [...candidates, ...this.coverTemplates([current, ...candidates], makeKeys)];
      const choice = this.chooseAmong(all, makeKeys);
      if (choice !== undefined && 'best' in choice) return choice;
      refusal ??= choice;
    }
    return refusal;
  }

  assess(candidate: TriedSelector, makeKeys: KeyMaker): Contender {
    const scored = this.search.score(candidate, makeKeys);
    const resemblance = compareProfiles(this.profile, profileReadings(candidate.readings));
    const pages = scored.hits.length;
    const isVerbatim = this.search.filled.some(
      (at) => candidate.readings[at].values[0] === this.search.expectations[at].known.values[0],
    );
    const taste =
      candidate.cost -
      resemblance.score / 2 +
      (isVerbatim ? 0 : 2) +
      (this.search.filled.some((at) => scored.keys[at].length === 0) ? BRITTLE_COST : 0) +
      this.countSurplus(candidate);
    // Taste decides among equals, and outweighs at most one page of many.
    return {
      ...scored,
      resemblance,
      rank:
        ((scored.overall - CHANCE_WEIGHT * scored.chance) / this.scale) * pages - taste * Math.min(pages, 20) * 0.003,
    };
  }

  /** A selector that also finds others, or finds its value first among them, is right only by luck. */
  private countSurplus({ path, readings }: TriedSelector): number {
    const { reader, filled, expectations } = this.search;
    const allowed = (at: number): number =>
      reader.takes === 'first' ? 1 : Math.max(expectations[at].known.results.length, readings[at].values.length);
    const isList = reader.query.method === 'links' || reader.takes === 'joined';
    return !isList && filled.slice(0, 3).some((at) => reader.count(path, readings[at].place) > allowed(at))
      ? BRITTLE_COST
      : 0;
  }

  /** An optional value comes and goes, so it is judged where both pages have one. */
  private listJudged({ keys, hits }: ScoredCandidate): number[] {
    const { filled, expectations } = this.search;
    const isOptional = filled.length < 0.7 * expectations.length;
    return filled.filter((at) => !isOptional || keys[at].length > 0).map((at) => hits[at]);
  }

  private isViable(candidate: ScoredCandidate): boolean {
    const judged = this.listJudged(candidate);
    return (
      candidate.agreement >= AGREEMENT.least ||
      (judged.length >= 2 && candidate.agreement >= 0.25 && mean(judged) >= AGREEMENT.clear)
    );
  }

  private isEnough(best: Contender): boolean {
    const judged = this.listJudged(best);
    const agreement = mean(judged);
    // A position is not enough, since a list price may well stand where the price did.
    if (agreement >= AGREEMENT.clear || isCorroborated({ ...best.resemblance, isSamePosition: false })) return true;
    // On a few pages, many values may change at once by accident.
    const least = Math.min(AGREEMENT.likely, 0.8 - 0.9 / Math.sqrt(judged.length));
    if (agreement < least) return false;
    return isCorroborated(best.resemblance) || (agreement * judged.length >= 2 && !this.isAlwaysHigher(best));
  }

  /** Lists of selectors, each for the pages on which those before it find nothing. */
  private coverTemplates(candidates: readonly TriedSelector[], makeKeys: KeyMaker): TriedSelector[] {
    const { search } = this;
    const listGaps = ({ keys }: ScoredCandidate): number[] => search.filled.filter((at) => keys[at].length === 0);
    const isPrecise = (each: ScoredCandidate): boolean =>
      each.agreement * search.filled.length >= AGREEMENT.likely * (search.filled.length - listGaps(each).length);
    const scored = candidates
      .map((each) => search.score(each, makeKeys))
      .filter((each) => each.agreement > 0 && !isStray(search, each, this.profile));
    const most = Math.max(...scored.map(({ agreement }) => agreement));
    if (
      most >= AGREEMENT.clear &&
      scored.some((each) => each.agreement === most && each.cost < LIST_COST && listGaps(each).length === 0)
    )
      return [];
    const partial = this.dropNarrow(scored).filter((each) => listGaps(each).length > 0 && isPrecise(each));
    const contenders = partial
      .map((each) => this.assess(each, makeKeys))
      // The names of regions mislead too often to rule out the first template.
      .filter(
        (each) => this.mayBePart(each) || (!each.resemblance.isFormer && !profileReadings(each.readings).isInCard),
      );
    const [best] = contenders.toSorted((a, b) => b.rank - a.rank);
    const starts = new Set([
      best,
      contenders.filter(({ cost }) => cost < BRITTLE_COST).sort((a, b) => b.rank - a.rank)[0],
      contenders.find(({ path }) => path === candidates[0].path),
    ]);
    const lists: TriedSelector[] = [];
    for (let list of starts) {
      for (let parts = 1; list !== undefined && parts < MOST_TEMPLATES && listGaps(list).length > 0; parts++) {
        const [first, gaps] = [list, listGaps(list)];
        const rest = new ValueJudge(
          new CandidateSearch(
            search.reader,
            gaps.map((at) => search.expectations[at]),
          ),
        );
        const longer = rest
          .dropNarrow(rest.search.find())
          .map((part) => rest.assess(part, makeKeys))
          .filter(
            (part) =>
              this.mayBePart(part) &&
              part.agreement > 0 &&
              rest.isTelling(part, true) &&
              !isStray(rest.search, part, this.profile),
          )
          .sort((a, b) => b.rank - a.rank)
          .slice(0, 8)
          .map(({ path, cost }) =>
            this.assess(
              {
                ...search.evaluate(
                  search.reader.join([first.path, path]),
                  Math.max(LIST_COST, first.cost + 1, cost + 1) + cost / 50,
                ),
                parts: [...(first.parts ?? [first.path]), path],
              },
              makeKeys,
            ),
          )
          .filter(
            (each) =>
              isPrecise(each) &&
              each.readings.every(
                ({ values }, at) => gaps.includes(at) || values.join() === first.readings[at].values.join(),
              ),
          );
        list = longer.sort((a, b) => b.rank - a.rank)[0];
        if (list !== undefined) lists.push(list);
      }
    }
    return lists;
  }

  /** Each selector of a list is judged by itself, since the list's profile is that of its commonest template. */
  private mayBePart({ resemblance, chance }: Contender): boolean {
    return !resemblance.isFormer && (!resemblance.isElsewhere || chance < 0.1 || this.isDistinctive);
  }

  /** Whether its agreement is more than an accident. */
  private isTelling(candidate: Contender, isPart: boolean = false): boolean {
    const { hits, keys, overall, chance, resemblance } = candidate;
    const known = this.search.readKnownKeys(makeExactKeys).map((list) => list.join());
    const kinds = new Set(known).size;
    if (!isPart && kinds > 1 && new Set(keys.map((list) => list.join())).size === 1) return false;
    // Where there are few values, such as "In stock", another product's often agree.
    const deviations = ((overall - chance) * Math.sqrt(hits.length)) / Math.sqrt(Math.max(chance * (1 - chance), 1e-6));
    const { isDistinctive } = this;
    const isSignificant = deviations >= CLEAR_DEVIATIONS || isDistinctive;
    if (!isSignificant && resemblance.isElsewhere) return false;
    if (!isPart && kinds > 1 && !isDistinctive && deviations < 1 && hits.length >= 8 && !isCorroborated(resemblance))
      return false;
    const agreeing = new Set(this.search.filled.filter((at) => hits[at] > 0).map((at) => known[at]));
    const isVaried = kinds > 1 && hits.length >= 8;
    return isVaried || [...agreeing].join('').length >= LEAST_CHARACTERS || isCorroborated(resemblance);
  }

  /** A selector that leaves out some pages of its own template may do so only because their values have changed. */
  private dropNarrow<Selector extends TriedSelector>(selectors: readonly Selector[]): Selector[] {
    return selectors.filter((each) => !selectors.some((other) => this.isWider(other, each)));
  }

  /** Whether one selector finds what another does, and the same kind of element on pages where that one finds nothing. */
  private isWider(wide: TriedSelector, narrow: TriedSelector): boolean {
    const { filled } = this.search;
    const gains = [...wide.readings.keys()].filter(
      (at) => narrow.readings[at].values.length === 0 && wide.readings[at].values.length > 0,
    );
    // An optional value may have come to some pages, and not to most.
    if (gains.filter((at) => !filled.includes(at)).length > (wide.readings.length - filled.length) * 0.4) return false;
    const kindOf = ({ place, results }: PlaceReading): string =>
      nameKind(place.page.tree, nodeOfRef(onlyNodes(results)[0] ?? ROOT), 2);
    if (
      gains.length === 0 ||
      !narrow.readings.every(
        ({ results }, at) => gains.includes(at) || results.join() === wide.readings[at].results.join(),
      )
    )
      return false;
    const kinds = new Set(narrow.readings.filter(({ values }) => values.length > 0).map(kindOf));
    return wide.cost <= narrow.cost + 1 && gains.every((at) => kinds.has(kindOf(wide.readings[at])));
  }

  /** On how many pages it finds nothing, although the old value is there, and not only beside another product. */
  private countMissed({ keys }: Contender): number {
    return this.search.filled.filter((at) => {
      const { known, place } = this.search.expectations[at];
      const isOwn = (ref: number): boolean => {
        const profile = buildProfile([{ page: place.page, scope: findScopeOf(place, ref) ?? ROOT, ref }]);
        return !compareProfiles(this.profile, profile).isElsewhere || (this.isDistinctive && !profile.isInCard);
      };
      return (
        keys[at].length === 0 &&
        known.values[0].length > 3 &&
        locateValue(place, known.values[0]).slice(0, 10).some(isOwn)
      );
    }).length;
  }

  /** A list price is never lower, while prices that change mostly go both ways. */
  private isAlwaysHigher({ readings, hits }: ScoredCandidate): boolean {
    const differences = this.search.filled
      .filter((at) => hits[at] === 0 && readings[at].values.length > 0)
      .map(
        (at) =>
          (readNumber(readings[at].values[0]) ?? NaN) -
          (readNumber(this.search.expectations[at].known.values[0]) ?? NaN),
      );
    return differences.length > 0 && differences.every((difference) => difference > 0);
  }

  private chooseAmong(candidates: readonly TriedSelector[], makeKeys: KeyMaker): ValueChoice | Refusal | undefined {
    const { search } = this;
    const likely = candidates
      .filter((each) => this.isViable(search.score(each, makeKeys)))
      .map((each) => this.assess(each, makeKeys))
      .sort((a, b) => b.rank - a.rank);
    let viable = likely
      .filter((each) => !isStray(search, each, this.profile))
      .filter((each) => this.isTelling(each) && !candidates.some((other) => this.isWider(other, each)));
    const gapless = viable.filter(
      ({ parts, keys }) => parts === undefined && search.filled.every((at) => keys[at].length > 0),
    );
    // A list of selectors that is put together for these pages can be lucky on a few.
    const isLucky = (list: Contender): boolean =>
      gapless.map((single) => countWins(list, single)).some((wins) => wins[1] > 0 && !isDecisive(wins));
    viable = viable.filter((each) => each.parts === undefined || !isLucky(each));
    const former = viable.find(({ resemblance }) => resemblance.isFormer);
    viable = viable.filter(({ resemblance }) => !resemblance.isFormer);
    while (viable.length > 0 && isOtherField(search, viable[0])) {
      const [other] = viable;
      viable = viable.filter(
        (each) => !isSameField(each, other) && JSON.stringify(each.keys) !== JSON.stringify(other.keys),
      );
    }
    const [best] = viable;
    const misled = best ? undefined : likely.find((each) => !each.resemblance.isFormer && isMisled(search, each));
    if (misled !== undefined)
      return {
        status: 'ambiguous',
        reason: "On some pages, the best selector finds a former price or another product's value.",
        suggestion: search.reader.wrap(misled.path),
      };
    if (best === undefined)
      return (
        former && {
          status: 'dropped',
          reason: 'Its old values are now only in what looks like a list price or a former price.',
        }
      );
    const doubt = (reason: string): Refusal => ({
      status: 'ambiguous',
      reason,
      suggestion: search.reader.wrap(best.path),
    });
    if (!this.isEnough(best))
      return doubt(
        `The best selector finds only ${Math.round(best.agreement * 100)}% of the old values, and no label or name speaks for it.`,
      );
    const missed = this.countMissed(best);
    if (
      missed > 0 &&
      missed >= (this.isDistinctive ? search.filled.length / 20 : Math.max(2, search.filled.length / 10))
    )
      return doubt(`The best selector finds nothing on ${missed} of the pages that still have the old value.`);
    const rival = viable.find((each) => this.isRival(each, best));
    if (rival !== undefined)
      return doubt(
        `The pages don't decide between this selector and ${search.reader.wrap(rival.path)}, which gives other values.`,
      );
    const sameKeys = viable.filter(({ keys }) => JSON.stringify(keys) === JSON.stringify(best.keys));
    const equals = sameKeys.filter((each) => spellValues(each) === spellValues(best));
    const notations = new Map(
      sameKeys
        .filter((each) => !equals.includes(each))
        .toReversed()
        .map((each) => [spellValues(each), each]),
    );
    return { best, equals, notations: [...notations.values()].toReversed() };
  }

  private isRival(other: Contender, best: Contender): boolean {
    const differs = other.keys.some((list, at) => list.length > 0 && list.join() !== best.keys[at].join());
    // On a few pages, a list price may equal the price throughout.
    const isTwinPrice =
      best.hits.length < LEAST_PAGES_OF_TWINS &&
      other.agreement === best.agreement &&
      MONEY.test(best.readings[this.search.filled[0]].values[0] ?? '');
    if (!differs && isTwinPrice && !areNested(other, best))
      return best.resemblance.score < other.resemblance.score + 0.5;
    // A list of selectors that is put together for these pages can agree with anything.
    if (!differs || isSameField(other, best) || (other.parts !== undefined && best.parts === undefined)) return false;
    // The old label on other values outweighs any number of old values under another.
    if (other.resemblance.label === 'same' && best.resemblance.label !== 'same' && other.agreement >= AGREEMENT.likely)
      return true;
    return !isDecisive(countWins(best, other)) && best.resemblance.score < other.resemblance.score + 1.5;
  }
}
