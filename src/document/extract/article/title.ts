import { markSpecimen } from '../../../util/specimens.js';
import { type Candidate, Candidates, type Choice, toKey } from './candidates.js';
import { cutTitle, linksHome, TITLE_SEPARATOR } from './headline.js';
import { Hint } from './hints.js';
import type { Features } from './network.js';
import { findOpening, type Reading, readSiteNames } from './reading.js';
import type { Survey } from './survey.js';
import { readLine } from './text.js';
import { countText, toTokenSet } from './text-counts.js';
import { TokenSet } from './tokens.js';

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

const MAX_HEADING_LENGTH = 250;
/** In blocks. */
const NEAR = 6;

function gather(reading: Reading, opening: number): Candidate[] {
  const { declared, layout } = reading;
  const { headline } = reading.subject;
  const candidates = markSpecimen(new Candidates(Source.Count));
  if (headline >= 0) candidates.add(readLine(layout, layout.blocks[headline]), Source.Headline, headline);
  candidates.add(declared.property('headline'), Source.JsonLd);
  const shared = declared.meta('og:title', 'twitter:title');
  candidates.add(shared, Source.OpenGraph);
  candidates.add(cutTitle(shared)[0], Source.OpenGraphPart);
  candidates.add(declared.title, Source.Title);
  cutTitle(declared.title).forEach((part, at) => candidates.add(part, Source.TitleStart + at));
  layout.blocks.forEach((block, at) => {
    const { headingLevel, length } = block;
    const isNear = headingLevel > 0 && at <= opening && at >= opening - NEAR;
    if (
      (headingLevel === 1 || isNear) &&
      length < MAX_HEADING_LENGTH &&
      !candidates.isFull &&
      !linksHome(layout.tree, block)
    ) {
      candidates.add(readLine(layout, block), headingLevel === 1 ? Source.H1 : Source.LesserHeading, at);
    }
  });
  return candidates.all;
}

/** A site's name is the title only if there is no other. A `<title>` that the page's declared headline outdoes is one. */
function withoutSiteNames(all: Candidate[], sites: readonly string[]): Candidate[] {
  const headline = all.find(({ sources }) => sources[Source.JsonLd] + sources[Source.OpenGraph] > 0)?.text ?? '';
  const isSiteName = ({ text, key, sources, blocks }: Candidate): boolean => {
    if (blocks.length > 0) return false;
    const isOutdone =
      sources[Source.Title] > 0 &&
      text.length < headline.length &&
      toTokenSet(headline).countShared(countText(text)) === 0;
    const namesSite = headline === '' && cutTitle(text).some((part) => sites.includes(toKey(part)));
    return namesSite || sites.includes(key) || isOutdone;
  };
  return all.every(isSiteName) ? all : all.filter((candidate) => !isSiteName(candidate));
}

/** A headline that the page also declares as its title, or as the start of that, leaves no doubt. */
function narrow(all: Candidate[], sites: readonly string[]): Candidate[] {
  const agreed = all.find(
    ({ key, sources }) =>
      sources[Source.Headline] > 0 &&
      sources.slice(Source.JsonLd, Source.TitleFirstPart).some(Boolean) &&
      !sites.includes(key),
  );
  return agreed === undefined ? all : [agreed];
}

/** Some sites give every page one `<title>`. An `<h1>` over the content that has none of its words is then the title. */
function findUnrelatedHeadline(
  { declared, subject }: Reading,
  all: Candidate[],
  opening: number,
): Candidate | undefined {
  const headline = all.find(({ sources }) => sources[Source.Headline] > 0 && sources[Source.H1] > 0);
  if (headline === undefined || opening < subject.headline || opening > subject.headline + NEAR) return undefined;
  if (all.some(({ sources }) => sources[Source.JsonLd] + sources[Source.OpenGraph] > 0)) return undefined;
  return toTokenSet(declared.title).countShared(countText(headline.text)) === 0 ? headline : undefined;
}

export function listTitles(reading: Reading): Choice {
  const { declared, outline } = reading;
  const { headline } = reading.subject;
  const opening = findOpening(reading);
  const sites = readSiteNames(reading);
  const gathered = withoutSiteNames(gather(reading, opening), sites);
  const unrelated = findUnrelatedHeadline(reading, gathered, opening);
  const all = unrelated === undefined || sites.includes(unrelated.key) ? narrow(gathered, sites) : [unrelated];
  const describe = (features: Features): void => {
    const titleTokens = toTokenSet(declared.title);
    const titleKey = toKey(declared.title);
    const headlineCounts = headline < 0 ? countText('') : outline.blocks[headline];
    const headlineTokens = new TokenSet(headlineCounts);
    const urlTokens = toTokenSet(reading.url?.pathname ?? '');
    for (const { text, key, sources, blocks } of all) {
      const counts = countText(text);
      const block = blocks.at(0);
      for (const count of sources) features.putFlag(count > 0);
      features.put(counts.length);
      features.putFlag(sites.includes(key));
      features.putFlag(sites.some((site) => key.endsWith(site) || key.startsWith(site)));
      features.put(text.match(TITLE_SEPARATOR)?.length ?? 0);
      features.putFlag(titleKey.includes(key));
      features.put(titleTokens.likeness(counts));
      features.put(headlineTokens.likeness(counts));
      features.put(urlTokens.likeness(counts));
      features.putFlag(headline >= 0 && outline.blocks[headline].headingLevel === 1);
      features.put(titleTokens.likeness(headlineCounts));
      features.put(block === undefined ? 0 : Math.max(0, opening - block));
      features.put(block === undefined ? 0 : Math.max(0, block - opening));
      features.putFlag(block !== undefined && outline.blocks[block].linkLength > 0);
      features.putFlag(
        block !== undefined && (outline.blocks[block].box.hints & (Hint.MainTag | Hint.ArticleTag)) !== 0,
      );
      features.end();
    }
  };
  return { values: all.map(({ text }) => text), describe };
}

/** The content without the block that shows its title. */
export function withoutTitle({ layout, subject }: Survey, chosen: readonly number[], title: string | null): number[] {
  const key = toKey(title ?? '');
  const isTitle = (at: number): boolean =>
    key !== '' && layout.blocks[at].length < MAX_HEADING_LENGTH && toKey(readLine(layout, layout.blocks[at])) === key;
  return chosen.filter((at, order) => !((order < 3 || at === subject.headline) && isTitle(at)));
}
