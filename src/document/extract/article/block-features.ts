/** The numbers that the first model judges a block by. The weights must be trained again after any change here. */
import { Name } from '../../../tree/known-names.js';
import { countShared, likeness, tokenSet } from './headline.js';
import { HINT_COUNT } from './hints.js';
import type { Block, Box } from './layout.js';
import type { Features } from './network.js';
import { type Outline, type Place, proseLength } from './outline.js';
import type { Subject } from './subject.js';
import { Sums } from './sums.js';
import type { Token } from './tokens.js';
import { NameScores, scoreTokens, type Vocabulary } from './vocabulary.js';

export interface Vocabularies {
  readonly names: Vocabulary;
  readonly words: Vocabulary;
  readonly headings: Vocabulary;
}

/** The box whose own paragraphs, and less so its children's, have the most running text. */
function findDensest({ blocks, blockPlaces, places }: Outline): Box {
  const scores = new Float32Array(places.length);
  let best = 0;
  blocks.forEach((block, at) => {
    const prose = proseLength(block);
    let place = blockPlaces[at];
    for (let level = 1; level <= 3 && prose > 0; level++) {
      if (level > 1 || place.box.end === place.box.first + 1) place = place.group;
      const { index } = place.box;
      if ((scores[index] += prose / level) > scores[best]) best = index;
    }
  });
  return places[best].box;
}

/** By box: the nearest box, itself included, that also holds the given block. */
export function meetingBoxes(boxes: readonly Box[], block: number): Box[] {
  const meetings: Box[] = [];
  for (const box of boxes) {
    meetings.push(box.parent === null || (box.first <= block && block < box.end) ? box : meetings[box.parent.index]);
  }
  return meetings;
}

interface PathTotals {
  count: number;
  length: number;
  links: number;
}

class BlockFeatures {
  private readonly names: NameScores;
  private readonly wordScores: Float32Array;
  private readonly words: Sums;
  private readonly prices: Sums;
  private readonly headings: Sums;
  private readonly onTopic: Sums;
  private readonly repeats: Sums;
  private readonly title: ReadonlySet<Token>;
  private readonly description: ReadonlySet<Token>;
  private readonly densest: Box;
  private readonly headlineMeetings: readonly Box[];
  private readonly densestMeetings: readonly Box[];
  private readonly byPath: Map<Token, PathTotals> = new Map();
  /** By block: how many blocks before it have its text. */
  private readonly earlierCopies: number[] = [];
  private readonly copies: Map<Token, number> = new Map();
  /** By section: the score of its heading's words, and the sum with those of the sections around it. */
  private readonly headingScores: number[] = [];
  private readonly sectionScores: number[] = [];

  constructor(
    private readonly outline: Outline,
    private readonly subject: Subject,
    vocabularies: Vocabularies,
    private readonly table: Features,
  ) {
    const { blocks, boxes, blockPlaces } = outline;
    this.names = new NameScores(outline, vocabularies.names);
    this.wordScores = new Float32Array(blocks.length);
    blocks.forEach(({ tokens, hash, length, linkLength }, at) => {
      this.wordScores[at] = scoreTokens(vocabularies.words, tokens);
      this.earlierCopies.push(this.copies.get(hash) ?? 0);
      this.copies.set(hash, this.earlierCopies[at] + 1);
      let totals = this.byPath.get(blockPlaces[at].path);
      if (totals === undefined) this.byPath.set(blockPlaces[at].path, (totals = { count: 0, length: 0, links: 0 }));
      totals.count++;
      totals.length += length;
      totals.links += linkLength;
    });
    this.words = new Sums(blocks.length, (at) => this.wordScores[at]);
    this.prices = new Sums(blocks.length, (at) => (blocks[at].currencies > 0 && blocks[at].length < 60 ? 1 : 0));
    this.repeats = new Sums(blocks.length, (at) => (this.earlierCopies[at] > 0 ? blocks[at].length : 0));
    this.title = tokenSet(subject.title);
    this.description = tokenSet(subject.description);
    this.headings = new Sums(blocks.length, (at) => +(blocks[at].headingLevel > 0));
    this.onTopic = new Sums(
      blocks.length,
      (at) => countShared(blocks[at].tokens, this.title) / (blocks[at].tokens.length + 2),
    );
    for (const { index, heading, parent } of outline.sections.all) {
      this.headingScores.push(
        heading === subject.headline ? 0 : scoreTokens(vocabularies.headings, blocks[heading].tokens),
      );
      this.sectionScores.push(this.headingScores[index] + (parent === null ? 0 : this.sectionScores[parent.index]));
    }
    this.densest = findDensest(outline);
    this.headlineMeetings = meetingBoxes(boxes, subject.headline);
    this.densestMeetings = meetingBoxes(boxes, (this.densest.first + this.densest.end) >> 1);
  }

  write(at: number): void {
    const { outline, table } = this;
    const block = outline.blocks[at];
    const place = outline.blockPlaces[at];
    const group = place.box.end > place.box.first + 1 ? place : place.group;
    for (let hint = 0; hint < HINT_COUNT; hint++) table.put(place.hints[hint] > 0 ? 1 - place.hints[hint] : 0);
    this.writeText(block, at);
    this.writeMarkup(block, place);
    this.writeNeighbour(at - 1);
    this.writeNeighbour(at + 1);
    this.writeArea(group);
    this.writeArea(group.group);
    this.writeArea(place.smallArea);
    this.writeArea(place.largeArea);
    this.writeRecord(place.record);
    this.writePosition(at, place);
    this.writeSection(at);
    this.writePage();
    table.end();
  }

  private writeText(block: Block, at: number): void {
    const { table } = this;
    const length = block.length + 1;
    table.put(block.length);
    table.put(block.linkLength / length);
    table.put(block.anchorLength / length);
    table.put(block.absoluteLength / length);
    table.put(block.boldLength / length);
    table.put(block.italicLength / length);
    table.put(block.links);
    table.put(block.capitalized / (block.words + 1));
    table.put(block.digits / length);
    table.put(block.symbols / length);
    table.put(block.stops);
    table.put(block.commas);
    table.put(block.currencies);
    table.putFlag(block.isCutShort);
    table.putFlag(block.introduces);
    table.putFlag(block.endsSentence);
    table.put(this.wordScores[at]);
    table.put(likeness(block.tokens, this.title));
    table.put(countShared(block.tokens, this.description) / (this.description.size + block.tokens.length + 4));
    table.put(this.earlierCopies[at]);
    table.put(this.copies.get(block.hash) ?? 1);
  }

  private writeMarkup(block: Block, place: Place): void {
    const { table, names } = this;
    const { name, images, controls } = block.holder;
    const { index } = place.box;
    table.putFlag(name === Name.P);
    table.putFlag(name === Name.Li || name === Name.Dd || name === Name.Dt);
    table.putFlag(name === Name.Div);
    table.putFlag(block.isPreformatted);
    table.putFlag(block.headingLevel > 0);
    table.put(block.headingLevel > 2 ? block.headingLevel - 2 : 0);
    table.put(block.breaks);
    table.put(block.imagesBefore);
    table.put(block.rulesBefore);
    table.put(images);
    table.put(controls);
    table.put(names.sum[index]);
    table.put(names.least[index]);
    table.put(names.most[index]);
    table.put(names.sum[index] - names.sum[place.group.box.index]);
    table.put(place.depth);
    table.put(place.alike);
    const { count, length, links } = this.byPath.get(place.path) as PathTotals;
    table.put(count);
    table.put(length / count);
    table.put(links / (length + 1));
    table.put((length - links) / (this.outline.lengths.total - this.outline.links.total + 1));
  }

  private writeNeighbour(at: number): void {
    const { table, outline } = this;
    const block = at >= 0 && at < outline.blocks.length ? outline.blocks[at] : null;
    table.put(block === null ? 0 : block.length);
    table.put(block === null ? 0 : block.linkLength / (block.length + 1));
    table.put(block === null ? 0 : +(block.headingLevel > 0));
    table.put(block === null ? 0 : this.wordScores[at]);
  }

  private writeArea({ box, alike, group }: Place): void {
    const { table } = this;
    const { links, prose } = this.outline;
    const count = box.end - box.first;
    const length = box.length + 1;
    table.put(box.length);
    table.put(length / count);
    table.put(links.within(box) / length);
    table.put(prose.within(box) / length);
    table.put(prose.within(box) / (prose.total + 1));
    table.put((100 * box.images) / length);
    table.put((100 * box.controls) / length);
    table.put(this.words.within(box) / count);
    table.put(this.wordScores[box.first]);
    table.put(this.repeats.within(box) / length);
    table.put(this.names.sum[box.index] - this.names.sum[group.box.index]);
    table.put(alike);
    table.put((100 * this.prices.within(box)) / length);
    table.put(this.onTopic.within(box) / count);
    table.put((100 * this.headings.within(box)) / length);
  }

  private writeRecord(record: Place | null): void {
    const { table } = this;
    const { links, lengths } = this.outline;
    table.put(record === null ? 0 : record.alike);
    table.put(record === null ? 0 : record.box.length);
    table.put(record === null ? 0 : links.within(record.box) / (record.box.length + 1));
    table.put(record === null ? 0 : record.box.images);
    table.put(record === null ? 0 : record.group.box.length / (lengths.total + 1));
  }

  private writePosition(at: number, { box }: Place): void {
    const { table, densest } = this;
    const { lengths, prose } = this.outline;
    const { headline } = this.subject;
    const start = Math.max(0, headline);
    const withHeadline = this.headlineMeetings[box.index];
    table.put(lengths.before(at) / (lengths.total + 1));
    table.put(prose.before(at) / (prose.total + 1));
    table.put(prose.total - prose.before(at + 1));
    table.putFlag(at <= headline);
    table.put(Math.abs(at - start));
    table.put(Math.abs(prose.before(at) - prose.before(start)) / 100);
    table.put(headline < 0 ? 1 : withHeadline.length / (lengths.total + 1));
    table.put(headline < 0 ? 1 : prose.within(withHeadline) / (prose.total + 1));
    table.put(Math.max(0, densest.first - at));
    table.put(Math.max(0, at + 1 - densest.end));
    table.putFlag(densest.first <= at && at < densest.end);
    table.put(this.densestMeetings[box.index].length / (densest.length + 1));
  }

  private writeSection(at: number): void {
    const { table } = this;
    const { blocks, sections } = this.outline;
    const section = sections.byBlock[at];
    table.putFlag(section === null);
    table.putFlag(section?.heading === this.subject.headline);
    table.put(section === null ? 0 : at - section.heading);
    table.put(section === null ? 0 : blocks[section.heading].linkLength / (blocks[section.heading].length + 1));
    table.put(section === null ? 0 : this.wordScores[section.heading]);
    table.put(section === null ? 0 : this.headingScores[section.index]);
    table.put(section === null ? 0 : this.sectionScores[section.index]);
  }

  private writePage(): void {
    const { table, densest } = this;
    const { lengths, prose } = this.outline;
    table.put(prose.total);
    table.put(prose.total / (lengths.total + 1));
    table.put(prose.within(densest) / (prose.total + 1));
    table.putFlag(this.subject.headline >= 0);
    for (const sign of this.subject.kind) table.put(sign);
  }
}

export function writeBlockFeatures(
  outline: Outline,
  subject: Subject,
  vocabularies: Vocabularies,
  table: Features,
): void {
  const features = new BlockFeatures(outline, subject, vocabularies, table);
  for (let at = 0; at < outline.blocks.length; at++) features.write(at);
}
