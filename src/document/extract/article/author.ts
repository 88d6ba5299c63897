import { Name } from '../../../tree/known-names.js';
import { type Candidate, Candidates, type Choice, toKey } from './candidates.js';
import { toList } from './declared.js';
import { HINT_BY_TOKEN, HINTS } from './hints.js';
import { type Box, LINE_BREAK } from './layout.js';
import { isBylineLabel, readByline, readDeclaredNames, startsByline } from './names.js';
import type { Features } from './network.js';
import { DECLARED_SIGNS } from './page-kind.js';
import { findOpening, type Reading, readSiteNames } from './reading.js';
import { TextCounts } from './text-counts.js';
import { boxText, toLine } from './text.js';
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
const NEAR = 4;

function addDeclared({ declared }: Reading, candidates: Candidates): void {
  const join = (names: string[]): string => [...new Set(names.map(readDeclaredNames))].filter(Boolean).join(', ');
  const lists = declared.works.map((work) => toList(work.author ?? work.creator).map((one) => declared.readName(one)));
  candidates.add(lists.map(join).find(Boolean) ?? '', Source.JsonLd);
  for (const name of declared.metaNames()) {
    if (!AUTHOR_METAS.test(name) || name.startsWith('twitter:')) continue;
    candidates.add(join(declared.all(name)), name === 'author' ? Source.Meta : Source.OtherMeta);
  }
  if (isBylineLabel(declared.meta('twitter:label1') || '-')) {
    candidates.add(readDeclaredNames(declared.meta('twitter:data1')), Source.OtherMeta);
  }
}

function findSource({ tree, outline }: Reading, { name, node, tokens, index }: Box): Source | null {
  if (name === Name.A) {
    const href = tree.getAttribute(node, Name.Href) ?? '';
    if (AUTHOR_URL.test(href) || tree.getAttribute(node, Name.Rel)?.includes('author')) return Source.AuthorLink;
    if (PROFILE_URL.test(href)) return Source.ProfileLink;
  }
  const share = outline.places[index].hints[HINTS.author];
  if (share === 0 || share > 0.3) return tokens.includes(USER) && tokens.includes(NAME) ? Source.NameBox : null;
  if (tokens.includes(NAME)) return Source.NameBox;
  return tokens.some((token) => HINT_BY_TOKEN.get(token) === HINTS.author) ? Source.AuthorBox : Source.InAuthorBox;
}

function addVisible(reading: Reading, candidates: Candidates, opening: number): void {
  const { outline } = reading;
  const { headline } = reading.subject;
  const { blocks, boxes } = outline;
  const start = Math.max(0, Math.min(opening, headline < 0 ? opening : headline) - 8);
  let bylineBlock = -1;
  for (const box of boxes) {
    if (candidates.isFull) return;
    const at = box.first;
    if (box.end !== at + 1 || box.length > MAX_BYLINE_LENGTH || at === headline) continue;
    const block = blocks[at];
    const source = at < start ? null : findSource(reading, box);
    if (source !== null) candidates.add(readByline(boxText(block, box)), source, at);
    else if (bylineBlock === at && box.length < block.length)
      candidates.add(readByline(boxText(block, box)), Source.AfterBy, at);
    if (at < start || box !== outline.blockPlaces[at].top.box || block.length > MAX_BYLINE_LENGTH) continue;
    const isNear = Math.abs(at - headline) <= 3 * NEAR || Math.abs(at - opening) <= NEAR;
    if (!isNear && source === null && !/^\s*(?:by|written|posted|author)/i.test(block.text)) continue;
    const line = block.text.split(LINE_BREAK).map(toLine).find(startsByline);
    if (line !== undefined) candidates.add(readByline(line), Source.Byline, (bylineBlock = at));
    if (isBylineLabel(toLine(block.text)) && blocks[at + 1]?.length <= MAX_BYLINE_LENGTH) {
      candidates.add(readByline(blocks[at + 1].text), Source.Byline, at + 1);
    }
    if (headline >= 0 && at > headline && at <= headline + NEAR && at < opening && block.words <= 8) {
      candidates.add(readByline(block.text), Source.NearHeadline, at);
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
  const hints = blocks.length === 0 ? null : outline.blockPlaces[nearest].hints;
  const isIn = (...some: number[]): boolean =>
    some.some((hint) => hints !== null && hints[hint] > 0 && hints[hint] < 0.6);
  features.put(blocks.length);
  features.put(hints === null ? 0 : Math.abs(nearest - anchor));
  features.put(hints === null ? 0 : Math.max(0, outline.prose.between(anchor, nearest)) / 100);
  features.putFlag(hints !== null && nearest > anchor && nearest <= opening);
  features.putFlag(hints !== null && Math.abs(nearest - (chosen.at(-1) ?? 0)) <= 2 * NEAR);
  features.putFlag(isIn(HINTS.comment, HINTS.review));
  features.putFlag(isIn(HINTS.related, HINTS.card, HINTS.sidebar, HINTS.asideTag));
  features.putFlag(isIn(HINTS.menu, HINTS.navTag, HINTS.footer, HINTS.footerTag, HINTS.overlay, HINTS.control));
  features.putFlag(isIn(HINTS.caption, HINTS.figure, HINTS.quote));
  features.putFlag(isIn(HINTS.meta));
}

export function listAuthors(reading: Reading): Choice {
  const opening = findOpening(reading);
  const candidates = new Candidates(Source.Count);
  addDeclared(reading, candidates);
  addVisible(reading, candidates, opening);
  const all = withoutCoauthors(candidates.all);
  const keys = all.map(({ text }) => toKey(text));
  const sites = readSiteNames(reading)
    .map(toKey)
    .filter((site) => site.length > 2);
  const isDeclared = ({ sources }: Candidate): boolean => sources[Source.JsonLd] + sources[Source.Meta] > 0;
  const isMarked = ({ sources }: Candidate): boolean => sources.slice(Source.Byline, Source.InAuthorBox).some(Boolean);
  const marked = all.filter(isMarked);
  const describe = (features: Features): void => {
    all.forEach((candidate, at) => {
      const { text, sources } = candidate;
      const counts = new TextCounts().count(text);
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
  return { values: all.map(({ text }) => text), describe, declared: all.map(isDeclared) };
}
