import { type Candidate, Candidates, type Choice, toKey } from './candidates.js';
import { likeness, tokenSet } from './headline.js';
import { HINTS } from './hints.js';
import type { Features } from './network.js';
import { findOpening, type Reading, readSiteNames } from './reading.js';
import type { Survey } from './survey.js';
import { TextCounts } from './text-counts.js';
import { toLine } from './text.js';

const enum Source {
  Headline,
  H1,
  LesserHeading,
  JsonLd,
  OpenGraph,
  OpenGraphPart,
  Title,
  TitleStart,
  TitleFirstPart,
  TitleEnd,
  Count,
}

const SEPARATOR = /\s+(?:[-|–—·•»/:]|::|>>?)\s+|\s*[|｜]\s*|(?<=\P{ASCII})[_-](?=\P{ASCII})/gu;
const MAX_HEADING_LENGTH = 250;

/** A title without its last part, its first part alone, and the title without that. One part is often the site. */
function cutTitle(title: string): string[] {
  const cuts = [...title.matchAll(SEPARATOR)];
  if (cuts.length === 0) return ['', '', ''];
  const [first, last] = [cuts[0], cuts[cuts.length - 1]];
  return [title.slice(0, last.index), title.slice(0, first.index), title.slice(first.index + first[0].length)];
}

function gather(reading: Reading, opening: number): Candidate[] {
  const { declared, outline } = reading;
  const { headline } = reading.subject;
  const candidates = new Candidates(Source.Count);
  if (headline >= 0) candidates.add(toLine(outline.blocks[headline].text), Source.Headline, headline);
  candidates.add(declared.property('headline'), Source.JsonLd);
  const shared = declared.meta('og:title', 'twitter:title');
  candidates.add(shared, Source.OpenGraph);
  candidates.add(cutTitle(shared)[0], Source.OpenGraphPart);
  candidates.add(declared.title, Source.Title);
  cutTitle(declared.title).forEach((part, at) => candidates.add(part, Source.TitleStart + at));
  outline.blocks.forEach(({ headingLevel, text, length }, at) => {
    const isNear = headingLevel > 0 && at <= opening && at >= opening - 6;
    if ((headingLevel === 1 || isNear) && length < MAX_HEADING_LENGTH && !candidates.isFull) {
      candidates.add(toLine(text), headingLevel === 1 ? Source.H1 : Source.LesserHeading, at);
    }
  });
  return candidates.all;
}

/** A site's name is the title only if there is no other. A `<title>` that the page's declared headline outdoes is one. */
function withoutSiteNames(all: Candidate[], sites: readonly string[]): Candidate[] {
  const headline = all.find(({ sources }) => sources[Source.JsonLd] + sources[Source.OpenGraph] > 0)?.text ?? '';
  const headlineTokens = tokenSet(headline);
  const isSiteName = ({ text, sources, blocks }: Candidate): boolean => {
    if (blocks.length > 0) return false;
    const isOutdone = text.length < headline.length && likeness([...tokenSet(text)], headlineTokens) === 0;
    const namesSite = cutTitle(text).some((part) => sites.includes(toKey(part))) && headline === '';
    return namesSite || sites.includes(toKey(text)) || (sources[Source.Title] > 0 && isOutdone);
  };
  return all.every(isSiteName) ? all : all.filter((candidate) => !isSiteName(candidate));
}

export function listTitles(reading: Reading): Choice {
  const { declared, outline } = reading;
  const { headline } = reading.subject;
  const opening = findOpening(reading);
  const sites = readSiteNames(reading)
    .map(toKey)
    .filter((site) => site.length > 2);
  const all = withoutSiteNames(gather(reading, opening), sites);
  const titleTokens = tokenSet(declared.title);
  const titleKey = toKey(declared.title);
  const headlineTokens = new Set(headline < 0 ? [] : outline.blocks[headline].tokens);
  const urlTokens = tokenSet(reading.url.split('/').slice(3).join(' '));
  const describe = (features: Features): void => {
    for (const { text, sources, blocks } of all) {
      const key = toKey(text);
      const { tokens, length } = new TextCounts().count(text);
      const block = blocks.at(0);
      const hints = block === undefined ? null : outline.blockPlaces[block].hints;
      for (const count of sources) features.putFlag(count > 0);
      features.put(length);
      features.putFlag(sites.includes(key));
      features.putFlag(sites.some((site) => key.endsWith(site) || key.startsWith(site)));
      features.put([...text.matchAll(SEPARATOR)].length);
      features.putFlag(titleKey.includes(key));
      features.put(likeness(tokens, titleTokens));
      features.put(likeness(tokens, headlineTokens));
      features.put(likeness(tokens, urlTokens));
      features.putFlag(headline >= 0 && outline.blocks[headline].headingLevel === 1);
      features.put(likeness([...headlineTokens], titleTokens));
      features.put(block === undefined ? 0 : Math.max(0, opening - block));
      features.put(block === undefined ? 0 : Math.max(0, block - opening));
      features.putFlag(block !== undefined && outline.blocks[block].linkLength > 0);
      features.putFlag(hints !== null && hints[HINTS.mainTag] + hints[HINTS.articleTag] > 0);
      features.end();
    }
  };
  return { values: all.map(({ text }) => text), describe };
}

/** The content without the block that shows its title. */
export function withoutTitle({ outline, subject }: Survey, chosen: readonly number[], title: string | null): number[] {
  const key = toKey(title ?? '');
  const isTitle = (at: number): boolean => key !== '' && toKey(outline.blocks[at].text) === key;
  return chosen.filter((at, order) => !((order < 3 || at === subject.headline) && isTitle(at)));
}
