/** Examines a query whose results the spider reads: whether it is broken, and what would mend it. */
import { ROOT } from '../../../document/tree/records.js';
import type { SelectorTarget } from '../selectors/syntax.js';
import { measureVariety, ResemblanceJudge } from './by-resemblance.js';
import { type Contender, type ValueChoice, ValueJudge } from './by-values.js';
import { countWins, isAbove, isDecisive, isOtherField, isOtherRecord } from './decoys.js';
import { CandidateSearch, profileReadings, readAt, type PlaceReading } from './candidates.js';
import { findEmbedded } from './embedded.js';
import {
  type Example,
  type Finding,
  mean,
  onlyNodes,
  type QueryEvidence,
  type QueryFix,
  type QueryPlace,
  type Refusal,
  spread,
} from './evidence.js';
import { makeExactKeys, makeLooseKeys } from './keys.js';
import { compareProfiles } from './profile.js';
import { nameKind } from './proposals.js';
import { ResultReader } from './reader.js';
import { compareShapes } from './shapes.js';
import { isMisled } from './strays.js';

const MOST_FILLED = 110;
const MOST_EMPTY = 60;
/** A query that gives this share of its old values is not looked into. */
const SOUND_AGREEMENT = 0.75;
const DROPPED: Refusal = {
  status: 'dropped',
  reason: 'Its old values are not on the new pages, and nothing there looks like them.',
};

function isFilled({ values }: PlaceReading): boolean {
  return values.length > 0;
}

function measureFill(readings: readonly PlaceReading[]): number {
  return mean(readings.map((reading) => Number(isFilled(reading))));
}

class ValueQuery {
  private readonly reader: ResultReader;
  /** On old pages and on new ones, whether or not they have a counterpart. */
  private readonly before: readonly PlaceReading[];
  private readonly after: readonly PlaceReading[];
  private readonly judge: ValueJudge;
  private readonly current: Contender;

  constructor(private readonly evidence: QueryEvidence) {
    const { query, examples, places } = evidence;
    this.reader = new ResultReader(query);
    this.before = spread(examples, 1000).map((example) => readOld(this.reader, example));
    this.after = spread(places, 1000).map((place) => readAt(this.reader, this.reader.current, place));
    this.judge = buildJudge(this.reader, examples);
    const current = this.judge.search.evaluate(this.reader.current, 0);
    const [exact, loose] = [makeExactKeys, makeLooseKeys].map((makeKeys) => this.judge.assess(current, makeKeys));
    this.current = loose.agreement > exact.agreement ? loose : exact;
  }

  examine(): Finding {
    const { evidence, reader, current, judge } = this;
    const sound = { evidence, accepts: buildTest(evidence, reader.current) };
    if (!this.before.some(isFilled) || this.after.length === 0) return sound;
    const { filled } = judge.search;
    const gaps = filled.filter((at) => current.keys[at].length === 0).length;
    // An earlier repair may have had only one page to go by.
    const enough = evidence.query.substitute === undefined ? SOUND_AGREEMENT : 1;
    const isAstray = isMisled(judge.search, current);
    if (current.agreement >= enough && gaps === 0 && !current.resemblance.isFormer && !isAstray) return sound;
    const symptom = this.findSymptom() ?? (isAstray ? 'other' : undefined);
    const choice = filled.length === 0 ? undefined : judge.choose(current);
    const found = choice !== undefined && 'best' in choice ? choice : undefined;
    const problem = symptom ?? (found && this.compareWith(found.best));
    if (problem === undefined) return sound;
    const outcome = this.decide(found, choice !== undefined && 'status' in choice ? choice : undefined);
    if ('status' in outcome) return { evidence, problem, refusal: outcome, accepts: sound.accepts };
    const path = reader.unwrap(outcome.texts[0]);
    const accepts = buildTest(evidence, path);
    return path === reader.current || (reader.current !== '' && accepts(reader.query.text))
      ? sound
      : { evidence, problem, fix: outcome, accepts };
  }

  /** What shows that the query is broken without a search for its old values. */
  private findSymptom(): Finding['problem'] {
    const { before, after, current } = this;
    // An optional value may have gone from some pages and come to others.
    if (measureFill(after) < measureFill(before) / 2 && (current.agreement < 0.5 || !after.some(isFilled)))
      return after.some(isFilled) && measureFill(before) < 0.3 ? undefined : 'nothing';
    if (current.agreement >= 0.5 || !after.some(isFilled)) return undefined;
    const { label, names, isFormer } = compareProfiles(profileReadings(before), profileReadings(after));
    const isStuck = after.filter(isFilled).length >= 4 && measureVariety(after) === 0 && measureVariety(before) > 0.6;
    if (label === 'same') return undefined;
    const [old, now] = [before, after].map((readings) =>
      spread(
        readings.flatMap(({ values }) => values),
        200,
      ),
    );
    const isOtherShape = compareShapes(old, now) < 0.3;
    if (names === 1 && !isFormer) return isStuck && isOtherShape ? 'other' : undefined;
    return label === 'other' || isFormer || isStuck || isOtherShape ? 'other' : undefined;
  }

  /** For a query that gives likely values: whether another finds the old ones so much better that it must be wrong. */
  private compareWith(best: Contender): Finding['problem'] {
    const { current, judge, reader } = this;
    const [wins, losses] = countWins(best, current);
    if (!isDecisive([wins, losses])) return undefined;
    const isAddition = current.readings.every(
      ({ values }, at) => values.length === 0 || values.join() === best.readings[at].values.join(),
    );
    if (isAddition) return wins >= 2 || current.hits.length < 10 ? 'partly' : undefined;
    if (current.resemblance.isFormer || reader.query.substitute !== undefined) return 'other';
    if (current.resemblance.label === 'same' && best.resemblance.label !== 'same') return undefined;
    // The rows of one template of several may have changed places.
    const [ownLabel, bestLabel] = [current, best].map(({ readings }) => {
      const lost = readings.filter((_, at) => best.hits[at] > current.hits[at]);
      return compareProfiles(judge.profile, profileReadings(lost)).label;
    });
    if (wins >= 2 && ownLabel === 'other' && bestLabel === 'same') return 'other';
    if (best.resemblance.isElsewhere && !current.resemblance.isElsewhere) return undefined;
    const isLabelled = best.resemblance.label === 'same' && current.resemblance.label !== 'same';
    // Yesterday's first entry of a list is further down today.
    const kindAt = ({ readings }: Contender, at: number): string | undefined => {
      const node = onlyNodes(readings[at].results).at(0);
      return node === undefined ? undefined : nameKind(readings[at].place.page.tree, Math.floor(node));
    };
    const wasPositional = /:(?:nth|first|last)-|\[(?:\d+|last\(\))\]|\+/.test(reader.current);
    const hasMovedOn = mean(judge.search.filled.map((at) => Number(kindAt(best, at) === kindAt(current, at)))) > 0.5;
    if (hasMovedOn && !isLabelled && !(wasPositional && isOtherField(judge.search, current))) return undefined;
    const isFarBetter = current.agreement < 0.5 && best.agreement >= 0.6 && best.agreement > 1.5 * current.agreement;
    return isLabelled ||
      isFarBetter ||
      (wins >= 4 && losses === 0 && isAbove(current, best)) ||
      isOtherField(judge.search, current)
      ? 'other'
      : undefined;
  }

  private decide(found: ValueChoice | undefined, refusal: Refusal | undefined): QueryFix | Refusal {
    const { reader, judge, evidence } = this;
    // Without their common start, "/list/2" and "/product/2" are alike.
    const isVerbatim = found !== undefined && judge.search.score(found.best, makeExactKeys).agreement > 0;
    const byLinkText = isVerbatim ? undefined : this.findByLinkText();
    if (byLinkText !== undefined && found !== undefined) return byLinkText;
    // Embedded data may lag behind the page, so it doesn't outweigh the old label or name.
    const isNamed = found?.best.resemblance.label === 'same' || found?.best.resemblance.names === 1;
    if (found !== undefined && (found.best.agreement >= SOUND_AGREEMENT || isNamed)) return this.toFix(found);
    const embedded = findEmbedded(
      judge.search.expectations,
      reader.takes === 'each' || evidence.places.some(({ scope }) => scope[0] !== ROOT),
    );
    if (found !== undefined && (embedded?.agreement ?? 0) < found.best.agreement + 0.12) return this.toFix(found);
    const moved =
      embedded &&
      ({
        status: 'moved',
        reason: "Its values are now in the page's embedded data.",
        suggestion: embedded.path,
      } as const);
    if (moved !== undefined && found !== undefined) return moved;
    const weaker = byLinkText ?? this.findByResemblance(refusal !== undefined);
    // Values that are still there, and that it doesn't find, speak against a lookalike.
    if (weaker !== undefined && 'texts' in weaker && weaker.agreement >= (embedded?.agreement ?? 0) - 0.12)
      return weaker;
    return (
      moved ??
      refusal ??
      this.findAs({ kind: 'attribute', name: '' }, 'Its values are now in an attribute.') ??
      this.findAs(
        { kind: 'element' },
        'Its values are now in an element with several texts. Select that, and call text().',
      ) ??
      (weaker !== undefined && 'status' in weaker ? weaker : DROPPED)
    );
  }

  private toFix({ best, equals, notations }: ValueChoice, weakerBasis?: string): QueryFix {
    const write = ({ path }: Contender): string => this.reader.wrap(path);
    const { agreement, parts } = best;
    return { texts: equals.map(write), notations: notations.map(write), agreement, parts, weakerBasis };
  }

  private findByLinkText(): QueryFix | undefined {
    const first = this.before.find(isFilled);
    const node = first && onlyNodes(first.results).at(0);
    if (first === undefined || node === undefined || !this.reader.isLink(first.place.page, node)) return undefined;
    const judge = buildJudge(new ResultReader(this.evidence.query, true), this.evidence.examples);
    const choice =
      judge.search.filled.length === 0 ? undefined : judge.choose(judge.search.evaluate(this.reader.current, 0));
    return choice !== undefined && 'best' in choice ? this.toFix(choice, "the links' texts") : undefined;
  }

  /** `isContested`: some of the old values are there, and don't decide. */
  private findByResemblance(isContested: boolean): QueryFix | Refusal | undefined {
    const { reader, judge, evidence } = this;
    if (evidence.query.method !== 'css' && evidence.query.method !== 'xpath') return undefined;
    const choice = new ResemblanceJudge(reader, this.before).choose(evidence.places);
    if (choice === undefined || 'status' in choice) return choice;
    const scored = judge.search.score(judge.search.evaluate(choice.equals[0].path, 0), makeLooseKeys);
    const { label, names, isSameCaption } = choice.equals[0].resemblance;
    if (
      (isContested && label !== 'same' && names < 1 && !isSameCaption) ||
      isOtherField(judge.search, scored) ||
      isOtherRecord(judge.search, scored) ||
      isMisled(judge.search, scored)
    )
      return undefined;
    return {
      texts: choice.equals.map(({ path }) => reader.wrap(path)),
      notations: [],
      agreement: scored.agreement,
      weakerBasis: choice.basis,
    };
  }

  /** Values that only a query of another kind can find. */
  private findAs(kind: SelectorTarget, reason: string): Refusal | undefined {
    const search = new CandidateSearch(this.reader, this.judge.search.expectations, kind);
    const scored = search.find().map((each) => search.score(each, makeLooseKeys));
    const best = scored.sort((a, b) => b.agreement - a.agreement || a.cost - b.cost).at(0);
    if (best === undefined || best.agreement < SOUND_AGREEMENT || best.chance > 0.5) return undefined;
    return { status: 'moved', reason, suggestion: this.reader.wrap(best.path) };
  }
}

/** Whether a text gives the values that `path` does. */
export function buildTest({ query, places }: QueryEvidence, path: string): Finding['accepts'] {
  const reader = new ResultReader(query);
  const spell = (text: string, place: QueryPlace): string => readAt(reader, text, place).values.join('\0');
  return (text) => spread(places, 200).every((place) => spell(reader.unwrap(text), place) === spell(path, place));
}

function readOld(reader: ResultReader, example: Example): PlaceReading {
  return { place: example.before, results: reader.readOldResults(example), values: reader.readOldValues(example) };
}

function buildJudge(reader: ResultReader, examples: readonly Example[]): ValueJudge {
  const all = examples.flatMap((example) =>
    example.after === undefined ? [] : { known: readOld(reader, example), place: example.after },
  );
  const [filled, empty] = [true, false].map((wanted) => all.filter(({ known }) => isFilled(known) === wanted));
  return new ValueJudge(new CandidateSearch(reader, [...spread(filled, MOST_FILLED), ...spread(empty, MOST_EMPTY)]));
}

export function examineValueQuery(evidence: QueryEvidence): Finding {
  return new ValueQuery(evidence).examine();
}
