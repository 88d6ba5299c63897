/** Chooses a selector by labels, names, shapes and positions, where the old values are not on the new pages. */
import { NodeKind } from '../../../document/tree/layout.js';
import { isAttributeRef, type NodeRef } from '../../../document/tree/node-ref.js';
import { ROOT } from '../../../document/tree/records.js';
import { groupBy } from '../../../util/group-by.js';
import { listAttributes, readPageText } from '../selectors/page-text.js';
import type { SelectorTarget } from '../selectors/syntax.js';
import { type TriedSelector, profileReadings, readAt, type PlaceReading } from './candidates.js';
import { mean, onlyNodes, type QueryPlace, type Refusal, spread } from './evidence.js';
import { readNumber } from './keys.js';
import { findReach, findScopeOf, locateText } from './locate.js';
import { buildProfile, compareProfiles, type NodeProfile, type Resemblance } from './profile.js';
import { addProposals, aimAtText, nameKind, type Proposals, readTargetOf } from './proposals.js';
import type { ResultReader } from './reader.js';
import { compareShapes, readShape, readWording } from './shapes.js';

const SEEDS = 3;
const NODES_READ = 400;
const NODES_OF_EACH_SEED = 4;
const MOST_PLACES = 40;
/** By how much the best must resemble the old element more than the next. */
const MARGIN = 1;

export interface Lookalike extends TriedSelector {
  readonly resemblance: Resemblance;
}

export interface ResemblanceChoice {
  /** They give the same values. */
  readonly equals: readonly Lookalike[];
  readonly basis: string;
}

function measureFill(readings: readonly PlaceReading[]): number {
  return mean(readings.map(({ values }) => Number(values.length > 0)));
}

/** The share of readings that differ from the commonest. */
export function measureVariety(readings: readonly PlaceReading[]): number {
  const filled = readings.filter(({ values }) => values.length > 0);
  const groups = [...groupBy(filled, ({ values }) => values.join()).values()];
  return filled.length === 0 ? 0 : 1 - Math.max(...groups.map(({ length }) => length)) / filled.length;
}

/** How near the middle numbers of two lists are, from 0 to 1. */
function compareMagnitudes(a: readonly string[], b: readonly string[]): number {
  const [one, other] = [a, b]
    .map((values) => values.flatMap((value) => readNumber(value) ?? []).sort((x, y) => x - y))
    .map((numbers) => numbers[numbers.length >> 1] ?? 1);
  return one === other ? 1 : Math.min(one, other) / Math.max(one, other);
}

function measureCount(readings: readonly PlaceReading[]): number {
  return mean(readings.filter(({ values }) => values.length > 0).map(({ values }) => values.length));
}

export class ResemblanceJudge {
  private readonly known: readonly PlaceReading[];
  private readonly values: readonly string[];
  /** The words that all the old values have around their numbers. */
  private readonly wording: string | undefined;
  private readonly profile: NodeProfile;
  private readonly kind: SelectorTarget | undefined;

  constructor(
    private readonly reader: ResultReader,
    /** On the old pages, with the empty ones. */
    private readonly all: readonly PlaceReading[],
  ) {
    this.known = all.filter(({ values, results }) => values.length > 0 && onlyNodes(results).length > 0);
    this.values = spread(
      this.known.flatMap(({ values }) => values),
      200,
    );
    const wordings = new Set(this.values.map(readWording));
    this.wording = wordings.size === 1 ? [...wordings][0] : undefined;
    this.profile = profileReadings(this.known);
    const [first] = this.known;
    this.kind = first && readTargetOf(first.place.page, onlyNodes(first.results)[0]);
  }

  choose(everywhere: readonly QueryPlace[]): ResemblanceChoice | Refusal | undefined {
    const { reader, kind } = this;
    if (kind === undefined) return undefined;
    const places = spread(everywhere, MOST_PLACES);
    const proposals: Proposals = new Map();
    const seeds = spread(this.keepWorded(places), measureFill(this.all) > 0.7 ? SEEDS : 4 * SEEDS);
    for (const place of seeds)
      for (const { ref, resemblance } of this.listAlike(place).slice(0, NODES_OF_EACH_SEED)) {
        if (resemblance.score < 0) continue;
        const { tree } = place.page;
        const aims =
          kind.kind === 'text'
            ? aimAtText(reader, place, kind, ref, readPageText(tree).slice(ref).length)
            : [{ element: Math.floor(ref), target: kind, cost: 0 }];
        addProposals(proposals, reader, place, aims);
      }
    const screened = [...proposals].sort((a, b) => a[1] - b[1]);
    const groups = groupBy(screened, ([path]) =>
      spread(places, 6)
        .concat(seeds)
        .map((place) => reader.run(path, place).join())
        .join(';'),
    );
    const tried = [...groups.values()]
      .slice(0, 40)
      .flatMap((group) => group.slice(0, 3))
      .map(([path, cost]) => ({ path, cost, readings: places.map((place) => readAt(reader, path, place)) }))
      .filter(({ readings }) => this.fits(readings) && !this.hasNewBlanks(readings))
      .map((each): Lookalike => ({
        ...each,
        resemblance: compareProfiles(this.profile, profileReadings(each.readings)),
      }))
      .filter(({ resemblance: { isFormer, isElsewhere, label } }) => !isFormer && !isElsewhere && label !== 'other');
    const worded = tried.filter(({ readings }) => this.hasWording(readings.flatMap(({ values }) => values)));
    const fitting = worded.length > 0 ? worded : tried;
    const rate = ({ resemblance, readings, cost }: Lookalike): number =>
      resemblance.score -
      // Every value with the old wording belongs to the field, however many pages have one.
      6 * Math.abs(measureFill(readings) - (worded.length > 0 ? 1 : measureFill(this.all))) -
      cost / 20 -
      Math.abs(Math.log(measureCount(readings) / measureCount(this.all)));
    fitting.sort((a, b) => rate(b) - rate(a));
    const [best] = fitting;
    if (best === undefined) return undefined;
    const countDifferences = ({ readings }: Lookalike): number =>
      readings.filter(
        ({ values }, at) =>
          values.length > 0 &&
          !values.some((value) => best.readings[at].values.some((own) => own.trim() === value.trim())),
      ).length;
    const rival = fitting.find(
      (each) =>
        countDifferences(each) > 0.2 * measureFill(best.readings) * places.length &&
        each.resemblance.score > best.resemblance.score - MARGIN,
    );
    const basis = this.nameBasis(
      best,
      fitting.every((each) => countDifferences(each) <= 0.2 * places.length),
    );
    const suggestion = reader.wrap(best.path);
    if (basis === undefined)
      return {
        status: 'dropped',
        reason: 'Its old values are not on the new pages, and nothing there has its label or its name.',
      };
    if (rival !== undefined)
      return {
        status: 'ambiguous',
        suggestion,
        reason: `Its old values are not on the new pages, and ${reader.wrap(rival.path)} looks as much like it.`,
      };
    const spell = ({ readings }: Lookalike): string => JSON.stringify(readings.map(({ values }) => values));
    return { equals: fitting.filter((each) => spell(each) === spell(best)), basis };
  }

  /** A blank result where the old query had none at all is another element, and would turn `null` into a string. */
  private hasNewBlanks(readings: readonly PlaceReading[]): boolean {
    const isBlank = ({ results, values }: PlaceReading): boolean => results.length > 0 && values.length === 0;
    return measureFill(this.all) < 0.7 && readings.some(isBlank) && !this.all.some(isBlank);
  }

  /** The places that have the longest part of the wording, or all if none has. */
  private keepWorded(places: readonly QueryPlace[]): readonly QueryPlace[] {
    const [part = ''] = this.wording?.split('9').sort((a, b) => b.length - a.length) ?? [];
    const worded = places.filter((place) => locateText(place, part).length > 0);
    return worded.length > 0 ? worded : places;
  }

  private hasWording(values: readonly string[]): boolean {
    const { wording } = this;
    return wording !== undefined && values.length > 0 && values.every((value) => readWording(value) === wording);
  }

  /** Whether readings could be the old ones on another day. */
  private fits(readings: readonly PlaceReading[]): boolean {
    const [fill, before] = [measureFill(readings), measureFill(this.all)];
    const counts = measureCount(readings) / measureCount(this.all);
    const isStuck =
      readings.length >= 3 &&
      fill * readings.length > 1.5 &&
      measureVariety(readings) === 0 &&
      measureVariety(this.all) > 0.3;
    const values = spread(
      readings.flatMap((reading) => reading.values),
      200,
    );
    return (
      // How many pages have an optional value is down to chance, and its wording tells more.
      ((before < 0.7 && fill < 0.7 && this.hasWording(values)) || (fill > before / 2 && fill < before * 1.5 + 0.15)) &&
      counts > 0.4 &&
      counts < 2.5 &&
      !isStuck &&
      compareShapes(this.values, values) >= 0.8
    );
  }

  /** The nodes of the query's kind whose values have its shape, the most like the old ones first. */
  private listAlike(
    place: QueryPlace,
    profile: NodeProfile = this.profile,
  ): { ref: NodeRef; resemblance: Resemblance }[] {
    const { reader, kind } = this;
    const { page } = place;
    const { tree } = page;
    const text = readPageText(tree);
    const longest = 3 * Math.max(...this.values.map(({ length }) => length));
    const refs: NodeRef[] = [];
    for (const scope of place.scope.filter((each) => !isAttributeRef(each)))
      for (let node = scope, end = findReach(tree, scope); node < end; node++) {
        const hasText = (): boolean => text.slice(node) !== '' && text.slice(node).length <= longest;
        if (kind?.kind === 'text' && tree.kind(node) === NodeKind.Text && hasText()) refs.push(node);
        if (!tree.isElement(node)) continue;
        if (kind?.kind === 'attribute')
          refs.push(...listAttributes(tree, node).flatMap(({ name, ref }) => (name === kind.name ? ref : [])));
        if (
          kind?.kind === 'element' &&
          (reader.query.reads.has('link') || hasText() || reader.query.attributes.size > 0)
        )
          refs.push(node);
      }
    const shapes = new Set(this.values.map(readShape));
    const shaped = refs.filter((ref) => reader.read(page, [ref], '').some((value) => shapes.has(readShape(value))));
    const worded = shaped.filter((ref) => this.hasWording(reader.read(page, [ref], '')));
    const alike = worded.length > 0 ? worded : shaped;
    // Rows of one table are of one kind, and differ in their labels.
    const kinds = [...groupBy(alike, (ref) => nameKind(tree, Math.floor(ref))).values()].sort(
      (a, b) => a.length - b.length,
    );
    return kinds
      .flatMap((same) => same.slice(0, 12))
      .slice(0, NODES_READ)
      .map((ref) => ({
        ref,
        resemblance: compareProfiles(profile, buildProfile([{ page, scope: findScopeOf(place, ref) ?? ROOT, ref }])),
      }))
      .sort((a, b) => b.resemblance.score - a.resemblance.score);
  }

  /** Whether the old element, and not another on its page, is the one that the new element resembles most. */
  private isMutual({ readings }: Lookalike): boolean {
    const profile = profileReadings(readings);
    return spread(this.known, SEEDS).every(({ place, values }) => {
      const alike = this.listAlike(place, profile);
      const isOwn = ({ ref }: { ref: NodeRef }): boolean =>
        this.reader.read(place.page, [ref], '').some((value) => values.some((own) => own.includes(value.trim())));
      const own = alike.find(isOwn)?.resemblance.score;
      return own !== undefined && own >= alike[0].resemblance.score - 0.3;
    });
  }

  /** Whether one of several such values on a page would be taken for the only one, as a related product's price. */
  private isOneOfMany({ readings }: Lookalike): boolean {
    const count = (all: readonly PlaceReading[]): number =>
      mean(
        spread(
          all.filter(({ values }) => values.length > 0),
          SEEDS,
        ).map(({ place, results }) => {
          const kind = nameKind(place.page.tree, Math.floor(onlyNodes(results)[0]));
          return this.listAlike(place).filter(({ ref }) => nameKind(place.page.tree, Math.floor(ref)) === kind).length;
        }),
      );
    return this.reader.takes !== 'each' && count(readings) >= count(this.known) + 1;
  }

  /** How many values of its shape a page has, such as a price and a list price, leaving out those that all pages share. */
  private countAlike(readings: readonly PlaceReading[]): number {
    const lists = spread(readings, SEEDS).map(({ place }) =>
      this.listAlike(place).flatMap(({ ref, resemblance }) =>
        resemblance.isElsewhere ? [] : this.reader.read(place.page, [ref], ''),
      ),
    );
    return Math.round(
      mean(
        lists.map((values) => new Set(values.filter((value) => !lists.every((other) => other.includes(value)))).size),
      ) + 0.3,
    );
  }

  /** `isAlone`: nothing else on the new pages has such values. */
  private nameBasis(best: Lookalike, isAlone: boolean): string | undefined {
    const { label, names, isHeading, isSamePosition, isSameCaption } = best.resemblance;
    if (isSameCaption) return "the link's text";
    if (label === 'same') return `the label "${this.profile.label}"`;
    const values = best.readings.flatMap((reading) => reading.values);
    const words = new Set(this.values.map((value) => value.trim()));
    const isOfVocabulary =
      words.size * 3 <= this.values.length &&
      values.every((value) => words.has(value.trim()) && /\p{L}{3}/u.test(value));
    const hasOwnShape =
      this.values.every((value) => !/^(?:words|prose|9)$/.test(readShape(value))) &&
      compareMagnitudes(this.values, values) > 0.5;
    const now = profileReadings(best.readings);
    const isNameless = now.label === undefined && now.names.length === 0;
    // If one of its like has gone, that may be the very one.
    const areAllThere = (): boolean => this.countAlike(best.readings) >= this.countAlike(this.known);
    // A value that has become a link is more likely another page's.
    if (now.isInLink && !this.profile.isInLink) return undefined;
    const basis = [
      [names === 1, "the element's name"],
      [this.hasWording(values), "the values' wording"],
      [isHeading, 'being the main heading'],
      [isOfVocabulary && isAlone, 'having the same few values'],
      [isSamePosition && (hasOwnShape || names > 0) && areAllThere(), "the element's position and the values' shape"],
      [
        hasOwnShape && isAlone && (names > 0 || isNameless) && areAllThere(),
        "the values' shape, which nothing else has",
      ],
    ].find(([holds]) => holds)?.[1] as string | undefined;
    return basis !== undefined && !this.isOneOfMany(best) && this.isMutual(best) ? basis : undefined;
  }
}
