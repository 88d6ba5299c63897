import {
  findCallback,
  findPage,
  type RankedSuggestion,
  rankSuggestions,
  type Suggestion,
  suggestForText,
} from '../tools/repair/suggest.js';
import { crawledPages, type NamedPage } from '../tools/pages/crawled-pages.js';
import { PageSource } from '../tools/pages/page-source.js';
import { quoted } from '../tools/why/spelling.js';
import { UsageError, WeirError } from '../util/errors.js';
import { count, formatCount } from '../util/printable.js';
import type { Arguments } from './arguments.js';
import { pairsOf, renderOf } from './options.js';
import { print, printJson, say } from './terminal.js';

const SHOWN = 6;
const SHOWN_VALUES = 3;

function printSuggestion(suggestion: Suggestion | RankedSuggestion, width: number): void {
  const { query, value, matches, index, isBrittle } = suggestion;
  const place = matches === 1 ? '' : index === 0 ? `, the first of ${matches}` : `, result ${index + 1} of ${matches}`;
  const warning = isBrittle ? ' (rests on a position or a generated name)' : '';
  if (!('score' in suggestion)) return print(`${query.padEnd(width)}  ${quoted(value)}${place}${warning}`);
  const { pages, pagesMatched, distinctValues, values } = suggestion.score;
  print(
    `${query.padEnd(width)}  ${formatCount(pagesMatched)} of ${count(pages, 'page')}, ${count(distinctValues, 'value')}${place}${warning}`,
  );
  print(
    `    ${values
      .slice(0, SHOWN_VALUES)
      .map((each) => quoted(each.value))
      .join(', ')}`,
  );
}

export async function runSuggest(argv: Arguments<'suggest'>): Promise<void> {
  const { text, source, spider, url } = argv;
  if (text.trim() === '') throw new UsageError('Give a text that you can see on the page.');
  if (source === undefined && spider === undefined)
    throw new UsageError('Name a URL or a file, - for standard input, or a spider with --spider.');
  if (spider === undefined && argv.callback !== undefined) throw new UsageError('--callback needs --spider.');
  const overrides = pairsOf('-s', argv.set);
  const readCrawl = (callback?: string): AsyncIterable<NamedPage> =>
    crawledPages(spider ?? '', overrides, { callback }, () => {});
  let found: NamedPage | undefined;
  if (source === undefined) found = await findPage(readCrawl(argv.callback), text);
  else {
    const pages = await PageSource.open({ spider, overrides, render: renderOf(argv), onNote: say });
    const { page } = await pages.read(source, { url });
    found = { page, name: source };
  }
  let suggestions: Suggestion[] =
    found === undefined ? [] : suggestForText(found.page, text, argv.xpath ? 'xpath' : 'css');
  if (found === undefined || suggestions.length === 0) {
    const isInScript = found?.page.source.includes(text) === true;
    throw new WeirError(
      `${quoted(text)} is not in the text or the attributes of ${source ?? `any stored page of "${spider}"`}. ` +
        (isInScript
          ? 'It is in a script or a comment: try page.jsonLd() or page.appData().'
          : 'Check its spelling and its case. If scripts build the page, use --render.'),
    );
  }
  let callback: string | undefined;
  if (spider !== undefined) {
    callback = argv.callback ?? found.callbacks?.[0] ?? (await findCallback(readCrawl(), found.page));
    if (callback === undefined)
      say("The page is not in the spider's latest crawl, so all pages count. --callback chooses some.");
    suggestions = await rankSuggestions(suggestions, readCrawl(callback));
  }
  const shown = argv.all ? suggestions : suggestions.slice(0, SHOWN);
  if (argv.json)
    return printJson({
      text,
      page: found.name,
      callback: callback ?? null,
      suggestions: shown.map(({ node: _node, cost: _cost, ...rest }) => rest),
    });
  if (spider !== undefined)
    say(`Found on ${found.name}${callback === undefined ? '' : `, and tried on the pages of ${callback}()`}.`);
  const width = Math.min(Math.max(...shown.map(({ query }) => query.length)), 60);
  for (const suggestion of shown) printSuggestion(suggestion, width);
}
