/** Tells when a selector that is right on some pages lands on something else on others, such as a menu's entries. */
import { NONE } from '../../../document/tree/layout.js';
import { nodeOfRef, type NodeRef } from '../../../document/tree/node-ref.js';
import { ROOT } from '../../../document/tree/records.js';
import { words } from '../../../util/ascii.js';
import { groupBy } from '../../../util/group-by.js';
import { readPageText, squeeze } from '../selectors/page-text.js';
import { type CandidateSearch, type PlaceReading, profileReadings, type ScoredCandidate } from './candidates.js';
import { onlyNodes, type QueryPlace, spread } from './evidence.js';
import { findScopeOf, listAncestors, locateValue } from './locate.js';
import { buildProfile, compareProfiles, type NodeProfile } from './profile.js';
import { nameKind } from './proposals.js';
import { compareShapes } from './shapes.js';

const RESULTS_READ = 20;
const KINDS_READ = 8;

interface FoundNode {
  /** The index of its expectation. */
  readonly at: number;
  readonly place: QueryPlace;
  readonly ref: NodeRef;
  readonly kind: string;
  /** Absent if it is blank. */
  readonly value: string | undefined;
}

function listNodes({ reader }: CandidateSearch, { path, readings }: ScoredCandidate): FoundNode[] {
  return readings.flatMap(({ place, results }, at) =>
    spread(onlyNodes(results), RESULTS_READ).map((ref) => ({
      at,
      place,
      ref,
      kind: nameKind(place.page.tree, nodeOfRef(ref)),
      value: reader.read(place.page, [ref], path).at(0),
    })),
  );
}

function findElement({ place, ref }: Pick<FoundNode, 'place' | 'ref'>): number {
  return listAncestors(place.page.tree, nodeOfRef(ref), ROOT, 1).at(0) ?? ROOT;
}

/** Its element's classes, and the other attributes that may name it. */
function listNames(node: FoundNode): string[] {
  const element = findElement(node);
  return element === ROOT
    ? []
    : ['class', 'id', 'itemprop', 'data-testid'].flatMap((name) =>
        words(node.place.page.tree.attributeNamed(element, name) ?? ''),
      );
}

function readProfile({ place, ref }: Pick<FoundNode, 'place' | 'ref'>): NodeProfile {
  return buildProfile([{ page: place.page, scope: findScopeOf(place, ref) ?? ROOT, ref }]);
}

/** Whether it takes some entries of a list, and leaves others like them whose values the old query took. */
function isCutShort(readings: readonly PlaceReading[], values: ReadonlySet<string>): boolean {
  return spread(readings, RESULTS_READ).some(({ place, results }) => {
    const { tree } = place.page;
    const taken = new Set(onlyNodes(results).map((ref) => findElement({ place, ref })));
    return spread([...taken], RESULTS_READ).some((element) =>
      [tree.previousElementSibling(element), tree.nextElementSibling(element)].some(
        (sibling) =>
          sibling !== NONE &&
          !taken.has(sibling) &&
          values.has(readPageText(tree).slice(sibling)) &&
          nameKind(tree, sibling, 1) === nameKind(tree, element, 1),
      ),
    );
  });
}

/** Whether on some page it lands on a former price or on another product, and passes over the old value there. */
export function isMisled(search: CandidateSearch, candidate: ScoredCandidate): boolean {
  const { hits, readings } = candidate;
  if (search.reader.takes !== 'first' || !search.filled.some((at) => hits[at] > 0)) return false;
  const usual = profileReadings(readings.filter((_, at) => hits[at] > 0));
  const misses = listNodes(search, candidate).filter(({ at }) => hits[at] === 0 && search.filled.includes(at));
  const passesOver = ({ at, place, ref }: FoundNode): boolean => {
    const { known } = search.expectations[at];
    const isAside = (each: NodeRef): boolean => {
      const profile = readProfile({ place, ref: each });
      return compareProfiles(profileReadings([known]), profile).isFormer || compareProfiles(usual, profile).isElsewhere;
    };
    return isAside(ref) && !spread(locateValue(place, known.values[0]), KINDS_READ).every(isAside);
  };
  return spread([...groupBy(misses, ({ kind }) => kind).values()], KINDS_READ).some((own) =>
    spread(own, 4).some(passesOver),
  );
}

/** `old` is the profile of the old results. */
export function isStray(search: CandidateSearch, candidate: ScoredCandidate, old: NodeProfile): boolean {
  const { reader, expectations, filled } = search;
  if (!/^(?:css|xpath)$/.test(reader.query.method) || reader.query.reads.has('table')) return false;
  const before = expectations.map(({ known }) => known);
  if (reader.takes === 'each' && isCutShort(candidate.readings, search.values) && !isCutShort(before, search.values))
    return true;
  const nodes = listNodes(search, candidate);
  const byKind = groupBy(nodes, ({ kind }) => kind);
  if (byKind.size < 2) return false;
  if (isMisled(search, candidate)) return true;
  const known = before.map(({ values }) => values);
  const values = spread(known.flat(), 200);

  // Among a few values, such as "In stock", another product's agree on many pages.
  if (reader.takes !== 'each' && !old.isInCard && new Set(values).size <= filled.length / 2) {
    const inCards = spread([...byKind.values()], KINDS_READ).map(([node]) => readProfile(node).isInCard);
    if (inCards.includes(true) && inCards.includes(false)) return true;
  }

  const hits = nodes.filter(({ at, value }) => value !== undefined && candidate.hits[at] > 0);
  const exact = hits.filter(({ at, value = '' }) => known[at].some((each) => squeeze(each) === squeeze(value)));
  const agreeing = reader.takes === 'each' && exact.length > 0 ? exact : hits;
  const kinds = new Set(agreeing.map(({ kind }) => kind));
  // A state, such as "sale", may add a class or a wrapper to the same element.
  const names = new Set(agreeing.flatMap(listNames));
  const hadBlanks = before.some(({ place, results }) =>
    spread(results, RESULTS_READ).some((result) => reader.read(place.page, [result], reader.current).length === 0),
  );
  const isFamiliar = (node: FoundNode): boolean =>
    listNames(node).some((name) => names.has(name)) ||
    (old.label !== undefined && readProfile(node).label === old.label);
  const isForeign = (node: FoundNode): boolean => {
    const { at, place, value } = node;
    const { tree } = place.page;
    if (isFamiliar(node)) return false;
    if (value === undefined) {
      const element = findElement(node);
      const isWithin = ({ ref, ...other }: FoundNode): boolean =>
        other.at === at && ref >= element && ref < tree.end(element);
      return !hadBlanks && !nodes.some((other) => other.value !== undefined && isWithin(other));
    }
    const [was] = known[at];
    const isPassedOver = (): boolean =>
      reader.takes !== 'each' &&
      was !== undefined &&
      locateValue(place, was).some((each) => kinds.has(nameKind(tree, each)));
    return (reader.takes !== 'joined' && compareShapes(values, [value]) === 0) || isPassedOver();
  };
  // On another template, a position gives something else, while the old value stands elsewhere.
  const missesValue = (node: FoundNode): boolean => {
    const { at, place } = node;
    const [was] = known[at];
    if (reader.takes === 'each' || was === undefined || isFamiliar(node)) return false;
    return spread(locateValue(place, was), KINDS_READ).some((ref) => {
      const { isInCard, isFormer } = readProfile({ place, ref });
      return !isInCard && !isFormer;
    });
  };
  const others = [...byKind].filter(([kind]) => !kinds.has(kind));
  return (
    agreeing.length > 0 &&
    spread(others, KINDS_READ).some(
      ([, own]) => spread(own, 3).some(isForeign) || spread(own, 4).filter(missesValue).length >= 2,
    )
  );
}
