/** The numbers that the network judges a block by. The weights must be trained again after any change here. */
import { markSpecimen } from '../../../util/specimens.js';
import { Name } from '../../tree/known-names.js';
import { HINT_COUNT } from './hints.js';
import type { Block, Box } from './layout.js';
import type { Features } from './network.js';
import { type Outline, proseLength } from './outline.js';
import { Sums } from './sums.js';
import type { Subject, Survey } from './survey.js';
import { countTokens, type WordHash, type TokenMap } from './tokens.js';
import { NameScores, scoreTokens } from './vocabulary.js';

export interface Vocabularies {
  readonly names: TokenMap;
  readonly words: TokenMap;
  readonly headings: TokenMap;
}

const AREA_FEATURES = 15;
const RECORD_FEATURES = 5;
const PAGE_FEATURES = 4;

/** The nearest box of several blocks. */
function findGroup({ box }: Block): Box {
  return box.end > box.first + 1 ? box : box.group;
}

/** The box whose own paragraphs, and less so its children's, have the most running text. */
function findDensest({ blocks, boxes }: Outline): Box {
  const scores = new Float32Array(boxes.length);
  let best = 0;
  for (const block of blocks) {
    const prose = proseLength(block);
    for (let level = 1, box = findGroup(block); level <= 3 && prose > 0; level++, box = box.group) {
      if ((scores[box.index] += prose / level) > scores[best]) best = box.index;
    }
  }
  return boxes[best];
}

/** By box: the index of the nearest box, itself included, that also holds the given block. */
function findMeetings(boxes: readonly Box[], block: number): Int32Array {
  const meetings = new Int32Array(boxes.length);
  for (let index = 1; index < boxes.length; index++) {
    const { first, end, parent } = boxes[index];
    meetings[index] = first <= block && block < end ? index : meetings[parent?.index ?? 0];
  }
  return meetings;
}

/** The blocks that have one text. */
interface Copies {
  readonly first: Block;
  count: number;
}

class BlockFeatures {
  private readonly outline: Outline;
  private readonly subject: Subject;
  private readonly names: NameScores;
  private readonly wordScores: number[] = [];
  private readonly titleWords: number[] = [];
  private readonly words: Sums = new Sums();
  private readonly prices: Sums = new Sums();
  private readonly headings: Sums = new Sums();
  private readonly onTopic: Sums = new Sums();
  private readonly repeats: Sums = new Sums();
  private readonly densest: Box;
  private readonly headlineMeetings: Int32Array;
  private readonly densestMeetings: Int32Array;
  /** By block: how many blocks before it have its text. */
  private readonly earlierCopies: number[] = [];
  private readonly allCopies: Copies[] = [];
  private readonly copies: Map<WordHash, Copies> = new Map();
  /** By section: the score of its heading's words, and the sum with those of the sections around it. */
  private readonly headingScores: number[] = [];
  private readonly sectionScores: number[] = [];

  constructor(
    { layout, outline, subject }: Survey,
    vocabularies: Vocabularies,
    private readonly features: Features,
  ) {
    this.outline = outline;
    this.subject = subject;
    const { blocks, boxes, sections } = outline;
    this.names = new NameScores(layout, vocabularies.names);
    for (const block of blocks) this.addUp(block, scoreTokens(vocabularies.words, block));
    for (const { index, heading, parent } of sections.all) {
      this.headingScores.push(heading === subject.headline ? 0 : scoreTokens(vocabularies.headings, blocks[heading]));
      this.sectionScores.push(this.headingScores[index] + (parent === null ? 0 : this.sectionScores[parent.index]));
    }
    this.densest = findDensest(outline);
    this.headlineMeetings = findMeetings(boxes, subject.headline);
    this.densestMeetings = findMeetings(boxes, (this.densest.first + this.densest.end) >> 1);
  }

  private addUp(block: Block, wordScore: number): void {
    let copies = this.copies.get(block.hash);
    if (copies === undefined) this.copies.set(block.hash, (copies = { first: block, count: 1 }));
    // A paragraph that is said again in the same markup is content as much as the first.
    else if (block.length < 40 || block.box.signature !== copies.first.box.signature) copies.count++;
    const titleWords = this.subject.title.countShared(block);
    this.earlierCopies.push(copies.count - 1);
    this.allCopies.push(copies);
    this.wordScores.push(wordScore);
    this.titleWords.push(titleWords);
    this.words.add(wordScore);
    this.prices.add(block.currencies > 0 && block.length < 60 ? 1 : 0);
    this.headings.add(block.headingLevel > 0 ? 1 : 0);
    this.onTopic.add(titleWords / (countTokens(block) + 2));
    this.repeats.add(copies.count > 1 ? block.length : 0);
  }

  /** `last` is the block of the row before, whose surroundings are often the same. */
  write(at: number, last: Block | null): void {
    const block = this.outline.blocks[at];
    const { box } = block;
    this.writeHints(box, last?.box);
    this.writeText(block, at);
    this.writeMarkup(block);
    this.writeNeighbour(at - 1);
    this.writeNeighbour(at + 1);
    this.writeArea(findGroup(block).group, last && findGroup(last).group);
    this.writeArea(box.smallArea, last?.box.smallArea);
    this.writeArea(box.largeArea, last?.box.largeArea);
    this.writeRecord(box.record, last?.box.record);
    this.writePosition(at, box);
    this.writeSection(at);
    if (last === null) this.writePage();
    else this.features.keep(PAGE_FEATURES + this.subject.kind.length);
    this.features.end();
  }

  private writeHints({ hints, nearHints }: Box, last?: Box): void {
    const { features } = this;
    if (hints === last?.hints && nearHints === last.nearHints) return features.keep(HINT_COUNT);
    for (let bit = 0; bit < HINT_COUNT; bit++)
      features.put(0.3 * ((hints >> bit) & 1) + 0.7 * ((nearHints >> bit) & 1));
  }

  private writeText(block: Block, at: number): void {
    const { features } = this;
    const { title, description } = this.subject;
    const length = block.length + 1;
    features.put(block.length);
    features.put(block.linkLength === block.length ? 1 : block.linkLength / length);
    features.put(block.anchorLength === block.length ? 1 : block.anchorLength / length);
    features.put(block.absoluteLength === block.length ? 1 : block.absoluteLength / length);
    features.put(block.boldLength / length);
    features.put(block.italicLength / length);
    features.put(block.links);
    features.put(block.capitalized / (block.words + 1));
    features.put(block.isPreformatted ? 0 : block.digits / length);
    features.put(block.isPreformatted ? 0 : block.symbols / length);
    features.put(block.stops);
    features.put(block.commas);
    features.put(block.currencies);
    features.putFlag(block.isCutShort);
    features.putFlag(block.introduces);
    features.putFlag(block.endsSentence);
    features.put(this.wordScores[at]);
    features.put((2 * this.titleWords[at]) / (title.size + countTokens(block) + 1));
    features.put(block.length < 40 ? 0 : description.countShared(block) / (description.size + countTokens(block)));
    features.put(this.earlierCopies[at]);
    features.put(this.allCopies[at].count);
  }

  private writeMarkup(block: Block): void {
    const { features, names } = this;
    const { lengths, links } = this.outline;
    const { name, images, controls } = block.holder;
    const { index, group, depth, alike, path } = block.box;
    features.putFlag(name === Name.P);
    features.putFlag(name === Name.Li || name === Name.Dd || name === Name.Dt);
    features.putFlag(name === Name.Div);
    features.putFlag(block.isPreformatted);
    features.putFlag(block.headingLevel > 0);
    features.put(Math.max(0, block.headingLevel - 2));
    features.put(block.breaks);
    features.put(block.imagesBefore);
    features.put(block.rulesBefore);
    features.put(images);
    features.put(controls);
    features.put(names.sum[index]);
    features.put(names.least[index]);
    features.put(names.most[index]);
    features.put(names.sum[index] - names.sum[group.index]);
    features.put(depth);
    features.put(alike);
    features.put(path.blocks);
    features.put(path.length / path.blocks);
    features.put(path.linkLength / (path.length + 1));
    features.put((path.length - path.linkLength) / (lengths.total - links.total + 1));
  }

  private writeNeighbour(at: number): void {
    const { features, outline } = this;
    const block = at >= 0 && at < outline.blocks.length ? outline.blocks[at] : null;
    features.put(block === null ? 0 : block.length);
    features.putFlag(block !== null && 2 * block.linkLength > block.length);
    features.putFlag(block !== null && block.headingLevel > 0);
    features.put(block === null ? 0 : this.wordScores[at]);
  }

  private writeArea(box: Box, last?: Box | null): void {
    const { features } = this;
    if (box === last) return features.keep(AREA_FEATURES);
    const { links, prose } = this.outline;
    const count = box.end - box.first;
    const length = box.length + 1;
    features.put(box.length);
    features.put(length / count);
    features.put(links.within(box) / length);
    features.put(prose.within(box) / length);
    features.put(prose.within(box) / (prose.total + 1));
    features.put((100 * box.images) / length);
    features.put((100 * box.controls) / length);
    features.put(this.words.within(box) / count);
    features.put(this.wordScores[box.first]);
    features.put(this.repeats.within(box) / length);
    features.put(this.names.sum[box.index] - this.names.sum[box.group.index]);
    features.put(box.alike);
    features.put((100 * this.prices.within(box)) / length);
    features.put((4 * this.onTopic.within(box)) / count);
    features.put((100 * this.headings.within(box)) / length);
  }

  private writeRecord(record: Box | null, last?: Box | null): void {
    const { features } = this;
    if (record === last) return features.keep(RECORD_FEATURES);
    const { links, lengths } = this.outline;
    features.put(record === null ? 0 : record.alike);
    features.put(record === null ? 0 : record.length);
    features.put(record === null ? 0 : links.within(record) / (record.length + 1));
    features.put(record === null ? 0 : record.images);
    features.put(record === null ? 0 : record.group.length / (lengths.total + 1));
  }

  private writePosition(at: number, box: Box): void {
    const { features, densest } = this;
    const { boxes, lengths, prose } = this.outline;
    const { headline } = this.subject;
    const start = Math.max(0, headline);
    const withHeadline = boxes[this.headlineMeetings[box.index]];
    features.put(lengths.before(at) / (lengths.total + 1));
    features.put(prose.before(at) / (prose.total + 1));
    features.put(prose.total - prose.before(at + 1));
    features.putFlag(at <= headline);
    features.put(Math.abs(at - start));
    features.put(Math.abs(prose.before(at) - prose.before(start)) / 100);
    features.put(headline < 0 ? 1 : withHeadline.length / (lengths.total + 1));
    features.put(headline < 0 ? 1 : prose.within(withHeadline) / (prose.total + 1));
    features.put(Math.max(0, densest.first - at));
    features.put(Math.max(0, at + 1 - densest.end));
    features.putFlag(densest.first <= at && at < densest.end);
    features.put(boxes[this.densestMeetings[box.index]].length / (densest.length + 1));
  }

  private writeSection(at: number): void {
    const { features } = this;
    const { blocks, sections } = this.outline;
    const section = sections.byBlock[at];
    features.putFlag(section === null);
    features.putFlag(section?.heading === this.subject.headline);
    features.put(section === null ? 0 : at - section.heading);
    features.put(section === null ? 0 : blocks[section.heading].linkLength / (blocks[section.heading].length + 1));
    features.put(section === null ? 0 : this.wordScores[section.heading]);
    features.put(section === null ? 0 : this.headingScores[section.index]);
    features.put(section === null ? 0 : this.sectionScores[section.index]);
  }

  private writePage(): void {
    const { features, densest } = this;
    const { lengths, prose } = this.outline;
    features.put(prose.total);
    features.put(prose.total / (lengths.total + 1));
    features.put(prose.within(densest) / (prose.total + 1));
    features.putFlag(this.subject.headline >= 0);
    for (const sign of this.subject.kind) features.put(sign);
  }
}

export function writeBlockFeatures(survey: Survey, vocabularies: Vocabularies, features: Features): void {
  const writer = markSpecimen(new BlockFeatures(survey, vocabularies, features));
  const { blocks } = survey.outline;
  for (let at = 0; at < blocks.length; at++) writer.write(at, at === 0 ? null : blocks[at - 1]);
}
