import { Name } from '../../tree/known-names.js';
import { type Candidate, Candidates, type Choice } from './candidates.js';
import { toList } from './declared.js';
import { Hint } from './hints.js';
import type { Box, Layout } from './layout.js';
import { hasToken } from './markup.js';
import { isBylineLabel, readByline, readDeclaredNames, startsByline } from './names.js';
import type { Features } from './network.js';
import { DECLARED_SIGNS } from './page-kind.js';
import { findOpening, PLACES, type Reading, readSiteNames } from './reading.js';
import { readBlock, readLine } from './text.js';
import { countText } from './text-counts.js';
import { toToken } from './tokens.js';

const enum Source {
  JsonLd,
  Meta,
  OtherMeta,
  Byline,
  AfterBy,
  AuthorLink,
  ProfileLink,
  AuthorBox,
  NameBox,
  InAuthorBox,
  NearHeadline,
  Count,
}

const AUTHOR_METAS = /(?:^|[.:_-])(?:author|creator|byl|byline)(?:[_:-]name)?$/;
const AUTHOR_URL =
  /\/(?:authors?|autor(?:en|es)?|auteurs?|by|writers?|contributors?|staff|journalists?)[/=]|[?&]author=/i;
const PROFILE_URL = /\/(?:u|users?|members?|profiles?|people|person|team|experts?)[/.]|\/@|memberlist/i;
const NAME = toToken('name');
const USER = toToken('user');
const MAX_BYLINE_LENGTH = 150;
const MAX_BYLINE_WORDS = 16;
/** In blocks. */
const NEAR = 4;
const MAX_FAR_BOXES = 20;

function addDeclared({ declared }: Reading, candidates: Candidates): void {
  const join = (names: string[]): string => [...new Set(names.map(readDeclaredNames))].filter(Boolean).join(', ');
  const lists = declared.works.map((work) => toList(work.author ?? work.creator).map((one) => declared.readName(one)));
  candidates.add(lists.map(join).find(Boolean) ?? '', Source.JsonLd);
  for (const name of declared.findNames(AUTHOR_METAS)) {
    if (name.startsWith('twitter:')) continue;
    candidates.add(join(declared.all(name)), name === 'author' ? Source.Meta : Source.OtherMeta);
  }
  if (isBylineLabel(declared.meta('twitter:label1') || '-')) {
    candidates.add(readDeclaredNames(declared.meta('twitter:data1')), Source.OtherMeta);
  }
}

function findSource({ tree }: Layout, { name, node, markup, nearHints }: Box): Source | null {
  if (name === Name.A) {
    const href = tree.getAttribute(node, Name.Href) ?? '';
    if (AUTHOR_URL.test(href) || tree.getAttribute(node, Name.Rel)?.includes('author')) return Source.AuthorLink;
    if (PROFILE_URL.test(href)) return Source.ProfileLink;
  }
  if ((nearHints & Hint.Author) === 0) return hasToken(markup, USER) && hasToken(markup, NAME) ? Source.NameBox : null;
  if (hasToken(markup, NAME)) return Source.NameBox;
  return (markup.hints & Hint.Author) !== 0 ? Source.AuthorBox : Source.InAuthorBox;
}

/** Adds the names after "By" in a block, and gives whether it has that word. */
function addByline(layout: Layout, candidates: Candidates, at: number): boolean {
  const { blocks } = layout;
  const text = readBlock(layout, blocks[at]);
  // The space lets one test find a bare label too.
  if (text !== '' && !text.includes('\n') && !startsByline(`${text} `)) return false;
  const line = text.split('\n').find(startsByline);
  if (line !== undefined) candidates.add(readByline(line), Source.Byline, at);
  if (isBylineLabel(text) && at + 1 < blocks.length && blocks[at + 1].length <= MAX_BYLINE_LENGTH) {
    candidates.add(readByline(readLine(layout, blocks[at + 1])), Source.Byline, at + 1);
  }
  return line !== undefined;
}

/** Looks at the blocks around the content's start and its end, and at those anywhere whose markup speaks of an author. */
function addVisible({ layout, subject: { headline }, chosen }: Reading, candidates: Candidates, opening: number): void {
  const anchor = headline < 0 ? opening : headline;
  const ending = chosen.at(-1) ?? opening;
  const isNear = (at: number): boolean =>
    (at >= anchor - NEAR && at <= anchor + 4 * NEAR) ||
    (at >= opening - 3 * NEAR && at <= opening + NEAR) ||
    (at >= ending - 1 && at <= ending + 2 * NEAR);
  let bylineBlock = -1;
  let farBoxes = 0;
  for (const box of layout.boxes) {
    const at = box.first;
    if (box.end !== at + 1 || box.length > MAX_BYLINE_LENGTH || at === headline) continue;
    if (!isNear(at) && ((box.nearHints & Hint.Author) === 0 || farBoxes++ >= MAX_FAR_BOXES)) continue;
    if (candidates.isFull) return;
    const block = layout.blocks[at];
    const source = findSource(layout, box) ?? (bylineBlock === at && box.length < block.length ? Source.AfterBy : null);
    if (source !== null) candidates.add(readByline(readLine(layout, box)), source, at);
    if (box !== block.box.top || block.length > MAX_BYLINE_LENGTH) continue;
    if (addByline(layout, candidates, at)) bylineBlock = at;
    if (headline >= 0 && at > headline && at <= headline + NEAR && at < opening && block.words <= 8) {
      candidates.add(readByline(readLine(layout, block)), Source.NearHeadline, at);
    }
  }
}

/** Where a byline lists several names, one of them alone is no answer. */
function withoutCoauthors(all: Candidate[]): Candidate[] {
  const isLinked = ({ sources }: Candidate): boolean => sources[Source.AuthorLink] + sources[Source.NameBox] > 0;
  const parts = all
    .filter(({ sources }) => sources[Source.Byline] > 0)
    .map((list) => all.filter((one) => one !== list && isLinked(one) && list.text.includes(one.text)))
    .filter(
      (names) => names.length > 1 && !names[0].text.includes(names[1].text) && !names[1].text.includes(names[0].text),
    )
    .flat();
  return all.filter((one) => !parts.includes(one));
}

function describePlace(reading: Reading, { blocks }: Candidate, opening: number, features: Features): void {
  const { outline, chosen } = reading;
  const { headline } = reading.subject;
  const anchor = headline < 0 ? opening : headline;
  const nearest = blocks.reduce((best, at) => (Math.abs(at - anchor) < Math.abs(best - anchor) ? at : best), blocks[0]);
  const isShown = blocks.length > 0;
  const hints = isShown ? outline.blocks[nearest].box.nearHints : 0;
  features.put(blocks.length);
  features.put(!isShown ? 0 : Math.abs(nearest - anchor));
  features.put(!isShown ? 0 : Math.max(0, outline.prose.between(anchor, nearest)) / 100);
  features.putFlag(isShown && nearest > anchor && nearest <= opening);
  features.putFlag(isShown && Math.abs(nearest - (chosen.at(-1) ?? 0)) <= 2 * NEAR);
  for (const place of PLACES) features.putFlag((hints & place) !== 0);
}

export function listAuthors(reading: Reading): Choice {
  const opening = findOpening(reading);
  const candidates = new Candidates(Source.Count);
  addDeclared(reading, candidates);
  addVisible(reading, candidates, opening);
  const all = withoutCoauthors(candidates.all);
  const keys = all.map(({ key }) => key);
  const isDeclared = ({ sources }: Candidate): boolean => sources[Source.JsonLd] + sources[Source.Meta] > 0;
  const coauthors = candidates.all.filter((one) => !all.includes(one));
  const listsAuthors = ({ text, sources }: Candidate): boolean =>
    sources[Source.Byline] > 0 && coauthors.some((one) => text.includes(one.text));
  const isMarked = ({ sources }: Candidate): boolean => sources.slice(Source.Byline, Source.InAuthorBox).some(Boolean);
  const marked = all.filter(isMarked);
  const describe = (features: Features): void => {
    const sites = readSiteNames(reading);
    all.forEach((candidate, at) => {
      const { text, sources } = candidate;
      const counts = countText(text);
      const isPart = (other: number): boolean => other !== at && keys[other].includes(keys[at]);
      const hasPart = (other: number): boolean => other !== at && keys[at].includes(keys[other]);
      for (const count of sources) features.putFlag(count > 0);
      features.put(counts.length);
      features.putFlag(counts.words === 1);
      features.putFlag(counts.words === 2 || counts.words === 3);
      features.putFlag(counts.words > 1 && !/(?:^|\s)(?!and|und|et|de|van|von)\p{Ll}/u.test(text));
      features.putFlag(counts.digits + counts.symbols > 0);
      features.putFlag(/,|&| and | und | et /.test(text));
      features.putFlag(
        /\b(?:more|all|view|read|about|share|posts?|articles?|profile|min|comments?|us|our)\b/i.test(text),
      );
      features.putFlag(sites.some((site) => keys[at].includes(site)));
      features.putFlag(all.some((other, index) => isPart(index) && isDeclared(other)));
      features.putFlag(all.some((other, index) => isPart(index) && other.sources[Source.Byline] > 0));
      features.put(all.filter((other, index) => hasPart(index) && (isMarked(other) || isDeclared(other))).length);
      features.putFlag(all.some((other) => other !== candidate && isDeclared(other)));
      features.put(marked.indexOf(candidate) + 1);
      features.putFlag(marked[0] === candidate);
      features.put(marked.length);
      describePlace(reading, candidate, opening, features);
      for (const sign of reading.subject.kind.slice(0, DECLARED_SIGNS)) features.put(sign);
      features.end();
    });
  };
  return {
    values: all.map(({ text }) => text),
    describe,
    declared: all.map((one) => isDeclared(one) || listsAuthors(one)),
  };
}

/** The content without a byline at its top. The name over a forum's post stays, as those over the other posts do. */
export function withoutByline({ layout, chosen }: Reading, author: string | null): readonly number[] {
  const isByline = (at: number): boolean => {
    const block = layout.blocks[at];
    if (author === null || block.words > MAX_BYLINE_WORDS || block.endsSentence || block.box.record !== null)
      return false;
    const line = readLine(layout, block);
    return line.includes(author) && ((block.box.nearHints & Hint.Author) !== 0 || startsByline(line));
  };
  return chosen.filter((at, order) => order > 1 || !isByline(at));
}
