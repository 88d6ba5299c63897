/** Lists what could stand for a query on whose results other queries run, such as the card of a loop. */
import { isAttributeRef, nodeOfRef, type NodeRef } from '../../../document/tree/node-ref.js';
import { type NodeId, ROOT } from '../../../document/tree/records.js';
import { groupBy } from '../../../util/group-by.js';
import { listElements, readPageText } from '../selectors/page-text.js';
import { alignCards, listChildCalls, measureRecall, type OldCard, readCards } from './cards.js';
import { type Example, mean, onlyNodes, type QueryEvidence, type QueryPlace, spread } from './evidence.js';
import { findReach, findScopeOf, listAncestors } from './locate.js';
import { buildProfile, compareProfiles } from './profile.js';
import { addProposals, nameKind, type Proposals } from './proposals.js';
import { ResultReader } from './reader.js';
import type { SpiderQuery } from '../recording/query.js';

const MOST_EXAMPLES = 30;
const SEEDS = 3;
const MOST_OPTIONS = 4;
const LEAST_RECALL = 0.6;

/** Selectors that find the same nodes. */
export interface ScopeOption {
  readonly paths: readonly string[];
  readonly cost: number;
  /** How well its results stand for the old ones, in content and in number. */
  readonly fit: number;
}

function compareSizes(a: number, b: number): number {
  return Math.min(a, b) / Math.max(a, b, 1e-9);
}

export class ScopeQuery {
  readonly reader: ResultReader;
  /** The spider queries all the results at once, as in `page.css('main').get('h1')`. */
  readonly isWhole: boolean;
  /** The calls that found something, with a new place on which their cards can be recognised. */
  private readonly recognised: readonly { example: Example; after: QueryPlace; cards: readonly OldCard[] }[];
  private readonly filled: readonly Example[];
  private readonly cards: Map<Example, OldCard[]> = new Map();

  constructor(readonly evidence: QueryEvidence) {
    const { query, examples } = evidence;
    this.reader = new ResultReader(query);
    this.filled = examples.filter(({ call }) => call.found.length > 0);
    this.isWhole =
      query.takes !== 'each' &&
      this.filled.every(({ call, calls }) =>
        listChildCalls(calls, call).every(({ scope }) => scope.length === call.found.length),
      );
    const paired = spread(
      this.filled.filter(({ after }) => after !== undefined),
      MOST_EXAMPLES,
    );
    const all = paired.flatMap((example) =>
      example.after === undefined
        ? []
        : { example, after: example.after, cards: this.readCards(example, example.after) },
    );
    const recognised = all.filter(({ cards }) => mean(cards.map(({ isPresent }) => Number(isPresent))) >= 0.25);
    this.recognised = recognised.length * 4 >= all.length ? recognised : [];
  }

  get hasKnownCards(): boolean {
    return this.recognised.length > 0;
  }

  run(path: string, place: QueryPlace): NodeRef[] {
    return onlyNodes(this.reader.run(path, place)).slice(
      0,
      this.isWhole || this.evidence.query.takes === 'each' ? undefined : 1,
    );
  }

  /** The share of new places on which it finds something, over the share of old ones. */
  measureFill(path: string): number {
    const { places, examples } = this.evidence;
    return (
      mean(spread(places, 100).map((place) => Number(this.run(path, place).length > 0))) /
      (this.filled.length / examples.length)
    );
  }

  /** How near its number of results is to the old one, from 0 to 1. */
  compareCounts(path: string): number {
    const counts = spread(this.evidence.places, MOST_EXAMPLES).map((place) => this.run(path, place).length);
    const old = this.filled.map(({ call }) => (this.isWhole || call.query.takes === 'each' ? call.found.length : 1));
    return compareSizes(mean(counts.filter((count) => count > 0)), mean(old));
  }

  measureFit(path: string, among: number = MOST_EXAMPLES): number {
    const measures = spread(this.recognised, among).map(({ example, after, cards }) => {
      const results = this.run(path, after);
      const count = compareSizes(
        results.length,
        this.isWhole || example.call.query.takes === 'each' ? example.call.found.length : 1,
      );
      return [results.length === 0 ? 0 : measureRecall(cards, after.page, results, this.isWhole), count];
    });
    const fit = mean(measures.map(([recall, count]) => recall * (0.5 + count / 2)));
    return mean(measures.map(([recall]) => recall)) < LEAST_RECALL ? Math.min(fit, LEAST_RECALL / 2) : fit;
  }

  /** The best first. */
  listOptions(): ScopeOption[] {
    const proposals = this.hasKnownCards ? this.proposeByContent() : this.proposeByLooks();
    const { places } = this.evidence;
    const spell = (path: string, most: number): string =>
      spread(places, most)
        .map((place) => this.run(path, place).join())
        .join(';');
    const measure = (path: string, among?: number): number =>
      this.hasKnownCards
        ? this.measureFit(path, among)
        : this.compareCounts(path) * compareSizes(this.measureFill(path), 1);
    const screened = [
      ...groupBy(
        [...proposals].sort((a, b) => a[1] - b[1]),
        ([path]) => spell(path, SEEDS),
      ).values(),
    ]
      .map((group) => ({ group, fit: measure(group[0][0], 2 * SEEDS) }))
      .sort((a, b) => b.fit - a.fit)
      .slice(0, 3 * MOST_OPTIONS)
      .flatMap(({ group }) => group.slice(0, 6));
    const parts = [...(this.reader.current === '' ? [] : [[this.reader.current, 0] as const]), ...screened];
    const lists = this.coverTemplates(parts);
    const options = [...groupBy([...screened, ...lists], ([path]) => spell(path, 100)).values()].map(
      (group): ScopeOption => {
        const [[path, cost]] = group.sort((a, b) => a[1] - b[1]);
        return { paths: group.map(([each]) => each), cost: cost + this.measureBulk(path), fit: measure(path) };
      },
    );
    const best = Math.max(...options.map(({ fit }) => fit));
    return options
      .filter(({ fit }) => fit > LEAST_RECALL / 2 && fit > best * 0.93)
      .sort((a, b) => b.fit - b.cost / 500 - (a.fit - a.cost / 500))
      .slice(0, MOST_OPTIONS);
  }

  /** What the queries on its results have to go by, if it had this text. */
  descend(path: string): QueryEvidence[] {
    const { query, examples, places } = this.evidence;
    const split = (place: QueryPlace): QueryPlace[] => {
      const results = this.run(path, place);
      return (this.isWhole ? [results] : results.map((result) => [result])).map((scope) => ({
        page: place.page,
        scope,
      }));
    };
    const byQuery = new Map<SpiderQuery, Example[]>(Array.from(query.children.values(), (child) => [child, []]));
    for (const example of examples) {
      const { call, calls, before, after } = example;
      const counterparts = after && this.findCounterparts(example, after, this.run(path, after));
      for (const child of listChildCalls(calls, call)) {
        const scope = counterparts?.(onlyNodes(child.scope)) ?? [];
        const place = after !== undefined && scope.length > 0 ? { page: after.page, scope } : undefined;
        byQuery
          .get(child.query)
          ?.push({ call: child, calls, before: { page: before.page, scope: onlyNodes(child.scope) }, after: place });
      }
    }
    const inner = places.flatMap(split);
    return Array.from(byQuery, ([child, own]) => {
      // A query that the spider makes on some cards only is judged on those.
      const isOnSome =
        !this.isWhole &&
        own.length <
          0.9 *
            examples.reduce(
              (sum, { call }) => sum + (query.takes === 'each' ? call.found.length : Math.min(call.found.length, 1)),
              0,
            );
      const paired = own.flatMap(({ after }) => after ?? []);
      return { query: child, examples: own, places: isOnSome ? paired : inner };
    });
  }

  private findCounterparts(
    example: Example,
    after: QueryPlace,
    results: readonly NodeRef[],
  ): (scope: readonly NodeRef[]) => readonly NodeRef[] {
    const isSingle = results.length === 1 && (example.call.found.length === 1 || example.call.query.takes !== 'each');
    if (this.isWhole || isSingle) return () => results;
    const aligned = new Map(
      Array.from(alignCards(this.readCards(example, after), after.page, results), ([{ nodes }, result]) => [
        nodes[0],
        result,
      ]),
    );
    return (scope) => scope.flatMap((node) => aligned.get(node) ?? []).sort((a, b) => a - b);
  }

  private readCards(example: Example, after: QueryPlace): OldCard[] {
    let cards = this.cards.get(example);
    if (cards === undefined) this.cards.set(example, (cards = readCards(example, after, this.isWhole)));
    return cards;
  }

  /** A result that holds far more than the old one did is a worse scope. */
  private measureBulk(path: string): number {
    const size = ({ page }: QueryPlace, nodes: readonly NodeRef[]): number =>
      mean(nodes.map((node) => readPageText(page.tree).slice(nodeOfRef(node)).length));
    const before = mean(
      spread(this.filled, SEEDS).map(({ before: place, call }) => size(place, onlyNodes(call.found))),
    );
    const after = spread(this.evidence.places, 2 * SEEDS).map((place) => size(place, this.run(path, place)));
    return 3 * (1 - compareSizes(before, mean(after.filter((each) => each > 0))));
  }

  /** Pairs of selectors, each for the pages on which the other finds nothing. */
  private coverTemplates(parts: readonly (readonly [string, number])[]): [string, number][] {
    const covers = groupBy(parts, ([path]) =>
      this.recognised.map(({ after }) => Number(this.run(path, after).length > 0)).join(''),
    );
    const partial = [...covers].filter(([cover]) => cover.includes('0') && cover.includes('1'));
    return partial.flatMap(([cover, firsts], at) =>
      partial
        .slice(at + 1)
        .filter(([other]) => Array.from(cover).every((bit, index) => bit === '0' || other[index] === '0'))
        .flatMap(([, seconds]) =>
          firsts
            .slice(0, 3)
            .flatMap((first) =>
              seconds
                .slice(0, 3)
                .map((second): [string, number] => [
                  this.reader.join([first[0], second[0]]),
                  Math.max(first[1], second[1]) + 1,
                ]),
            ),
        ),
    );
  }

  private propose(to: Proposals, place: QueryPlace, elements: Iterable<NodeId>): void {
    addProposals(
      to,
      this.reader,
      place,
      Array.from(elements, (element) => ({ element, target: { kind: 'element' }, cost: 0 })),
    );
  }

  /** The elements around an old card's values. */
  private proposeByContent(): Proposals {
    const proposals: Proposals = new Map();
    const kinds = new Set<string>();
    for (const { after, cards } of spread(this.recognised, 4 * SEEDS)) {
      const { tree } = after.page;
      const nodes = spread(
        cards.filter(({ isPresent }) => isPresent),
        2,
      ).flatMap(({ values, marks }) => [...values, ...marks].flatMap((each) => each.slice(0, 3)));
      const elements = nodes.flatMap((node) => listAncestors(tree, node, (findScopeOf(after, node) ?? ROOT) + 1, 8));
      const isHolder = (element: NodeId): boolean =>
        measureRecall(
          cards.filter((card) => alignCards([card], after.page, [element]).size > 0),
          after.page,
          [element],
          this.isWhole,
        ) >= 0.5;
      const fresh = [...new Set(elements)].filter((element) => {
        const kind = nameKind(tree, element);
        if (kinds.has(kind) || !(isHolder(element) || this.isWhole)) return false;
        kinds.add(kind);
        return true;
      });
      this.propose(proposals, after, fresh.slice(0, 20));
      if (kinds.size > 60) break;
    }
    return proposals;
  }

  /** Elements that come about as often as the old cards, and are about as large. */
  private proposeByLooks(): Proposals {
    const proposals: Proposals = new Map();
    const old = spread(this.filled, 8)
      .map(({ before, call }) => ({ page: before.page, scope: before.scope[0], ref: onlyNodes(call.found)[0] }))
      .filter(({ ref }) => ref !== undefined);
    const profile = buildProfile(old);
    const size = mean(old.map(({ page, ref }) => readPageText(page.tree).slice(nodeOfRef(ref)).length));
    const count = mean(this.filled.map(({ call }) => call.found.length));
    for (const place of spread(this.evidence.places, SEEDS)) {
      const { page } = place;
      const { tree } = page;
      const elements = place.scope
        .filter((each) => !isAttributeRef(each))
        .flatMap((scope) => listElements(tree, scope + 1, findReach(tree, scope)));
      const rated = [...groupBy(elements, (element) => nameKind(tree, element)).values()].flatMap((alike) => {
        const fit = compareSizes(alike.length, count) * compareSizes(readPageText(tree).slice(alike[0]).length, size);
        if (fit < 0.25) return [];
        const { names, isElsewhere } = compareProfiles(
          profile,
          buildProfile([{ page, scope: place.scope[0], ref: alike[0] }]),
        );
        return isElsewhere ? [] : { element: alike[0], rate: fit + names };
      });
      this.propose(
        proposals,
        place,
        rated
          .sort((a, b) => b.rate - a.rate)
          .slice(0, 5)
          .map(({ element }) => element),
      );
    }
    return proposals;
  }
}
