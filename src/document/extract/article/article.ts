import { detached } from '../../../util/memoize.js';
import { keepSpecimens, markSpecimen } from '../../../util/specimens.js';
import { Content } from '../../page/content.js';
import { ROOT } from '../../tree/records.js';
import { KeepingTextScanner, type TextScanner } from '../../tree/text-scanner.js';
import { escapeText } from '../markdown/escape.js';
import { BYTE_TRAITS, writeMarkdown } from '../markdown/markdown.js';
import { listAuthors, withoutByline } from './author.js';
import { writeBlockFeatures } from './block-features.js';
import { pickBest } from './candidates.js';
import { chooseBlocks } from './choose.js';
import { listDates, readDeclaredDate } from './date.js';
import { findKeptNodes } from './kept-nodes.js';
import { readLanguage } from './language.js';
import { loadModels, type Models } from './models.js';
import { type Reading, toReading } from './reading.js';
import { surveyPage } from './survey.js';
import { joinBlocks } from './text.js';
import { listTitles, withoutTitle } from './title.js';
import { WEIGHTS } from './weights.js';

/** A page's main content. What the page doesn't say is `null`. */
export interface Article {
  /** The headline, without the site's name. */
  title: string | null;
  author: string | null;
  /** The date of publication in ISO 8601, with the time and the offset if the page gives them. */
  date: string | null;
  /** A BCP 47 tag, such as `en` or `pt-BR`. */
  language: string | null;
  /** The content as plain text, without the headline. It is empty if the page has no text. */
  text: string;
  /** The same content as CommonMark, under the title as a heading, with links, images, tables and code. */
  markdown: string;
}

/** The log-odds below which the best candidate is likelier to be some other name or date on the page. */
const LEAST_AUTHOR_SCORE = -1;
const LEAST_DATE_SCORE = -1;

const SPECIMEN = '<title>A</title><h1>A</h1><p>Some <a href=/>text</a>, and <b>more</b>.<p>The end.';

let shipped: Models | undefined;

function loadShipped(): Models {
  const models = loadModels(WEIGHTS);
  keepSpecimens(() => readArticle(markSpecimen(new Content(SPECIMEN, 'https://example.com/', {})), undefined, models));
  return models;
}

function toMarkdown(content: Content, reading: Reading, title: string | null, texts: TextScanner): string {
  const { tree, spaced } = reading.layout;
  const { urls } = content;
  const kept = findKeptNodes(reading);
  const body = writeMarkdown(tree, [ROOT], { urls, spaced, texts, skips: (node) => kept[node] === 0 });
  return title === null || body === '' ? body : `${writeHeading(title)}\n\n${body}`;
}

/** A last run of # would be read as the heading's closing marker. */
function writeHeading(title: string): string {
  return `# ${escapeText(title).replace(/(?<!\S)#+$/, '\\$&')}`;
}

function own(text: string | null): string | null {
  return text === null ? null : detached(text);
}

/** `languageHeader` is the response's `Content-Language`. */
export function readArticle(
  content: Content,
  languageHeader?: string,
  models: Models = (shipped ??= loadShipped()),
): Article {
  const survey = markSpecimen(surveyPage(content));
  const { layout, declared } = survey;
  const scores = models.content.score((features) => writeBlockFeatures(survey, models, features));
  const found = chooseBlocks(survey, scores);
  const language = readLanguage(survey, found, languageHeader);
  const title = pickBest(listTitles(toReading(survey, found, language)), models.title, -Infinity);
  const reading = toReading(survey, withoutTitle(survey, found, title), language);
  const author = pickBest(listAuthors(reading), models.author, LEAST_AUTHOR_SCORE);
  const chosen = withoutByline(reading, author);
  const texts = new KeepingTextScanner(layout.tree, BYTE_TRAITS);
  return {
    title: own(title),
    author: own(author),
    date: own(readDeclaredDate(declared, language) ?? pickBest(listDates(reading), models.date, LEAST_DATE_SCORE)),
    language,
    text: joinBlocks(layout, chosen, texts),
    markdown: toMarkdown(content, toReading(survey, chosen, language), title, texts),
  };
}
