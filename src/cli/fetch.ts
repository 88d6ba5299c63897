import { isUtf8 } from 'node:buffer';
import type { CommandModule } from 'yargs';
import type { StoredResponse } from '../crawler/model/response.js';
import type { Page } from '../document/page/page.js';
import { isSuccess } from '../document/request/statuses.js';
import type { Obtained } from '../tools/pages/page-source.js';
import { UsageError } from '../util/errors.js';
import { maskSecrets } from '../util/masking.js';
import { ONE_VALUE, pairsOf, renderOf, sourceArguments, type SourceArguments } from './options.js';
import { say, shellWord, visibleJson, writeData } from './terminal.js';

interface FetchArguments extends SourceArguments {
  readonly css: string | undefined;
  readonly xpath: string | undefined;
  readonly text: boolean | undefined;
  readonly markdown: boolean | undefined;
  readonly json: boolean | undefined;
  readonly headers: boolean | undefined;
  readonly decoded: boolean | undefined;
  readonly cached: boolean | undefined;
}

function writeHeads(responses: readonly StoredResponse[]): void {
  const heads = responses.map(({ status, url, headers }) =>
    [`${status} ${url}`, ...headers.map(([name, value]) => `${name}: ${value}`), ''].join('\n'),
  );
  writeData(maskSecrets(heads.join('\n')));
}

function writeBody(page: Page, decoded: boolean): void {
  if (!process.stdout.isTTY && !decoded) {
    process.stdout.write(page.body);
    if (page.encoding.source === 'header' && !isUtf8(page.body))
      say(`These bytes are ${page.encoding.name}, as the Content-Type header says. --decoded gives them in UTF-8.`);
  } else if (process.stdout.isTTY && !decoded && page.source.includes('\0')) {
    say('The body is not text. Send it to a file with >, or show it all the same with --decoded.');
  } else writeData(process.stdout.isTTY && !page.source.endsWith('\n') ? `${page.source}\n` : page.source);
}

function writeMatches(page: Page, { source = '-', css, xpath, text, markdown, json }: FetchArguments): void {
  const query = css ?? xpath;
  const matches = xpath === undefined ? page.css(css ?? ':root') : page.xpath(xpath);
  if (markdown && !json) writeData(matches.markdown().replace(/[^\n]$/, '$&\n'));
  else {
    const values =
      text || markdown ? matches.map((match) => (text ? match.text() : match.markdown())) : matches.getAll();
    writeData(json ? `${visibleJson(values)}\n` : values.map((value) => `${value}\n`).join(''));
  }
  if (matches.length === 0 && query !== undefined)
    say(`Nothing matches. To see why: weir why ${shellWord(query)} ${shellWord(source)}`);
}

function tellOf({ page, origin, responses }: Obtained): void {
  for (const { status, url } of responses.slice(0, -1)) say(`${status} ${url}`);
  if (responses.length > 0) say(`${page.status} ${page.url} (${origin})`);
}

async function run(argv: FetchArguments): Promise<void> {
  const { source, spider, url, css, xpath, text, markdown, json, headers, decoded = false, cached } = argv;
  if (source === undefined && process.stdin.isTTY)
    throw new UsageError('Name a URL or a file, or send a page to standard input.');
  if (json && (css ?? xpath) === undefined) throw new UsageError('--json needs a query: add --css or --xpath.');
  if (headers && !/^https?:/i.test(source ?? '')) throw new UsageError('--headers needs a URL: a file has none.');
  const { PageSource } = await import('../tools/pages/page-source.js');
  const { parse } = await import('../document/page/page.js');
  // A mistake in the query should cost the site no request.
  if (css !== undefined) parse('').css(css);
  if (xpath !== undefined) parse('').xpath(xpath);

  const pages = await PageSource.open({
    spider,
    overrides: pairsOf('-s', argv.set),
    render: renderOf(argv),
    onNote: say,
  });
  const obtained = await pages.read(source ?? '-', { url, cached: cached ?? pages.settings.cache === 'prefer' });
  const { page } = obtained;
  if (headers) writeHeads(obtained.responses);
  else {
    tellOf(obtained);
    if (text || markdown || (css ?? xpath) !== undefined) writeMatches(page, argv);
    else writeBody(page, decoded);
  }
  if (page.encodingWarning !== null) say(`${page.url}: ${page.encodingWarning.message}`);
  if (!isSuccess(page.status)) process.exitCode = 1;
}

export const fetchCommand: CommandModule<object, FetchArguments> = {
  command: 'fetch [source]',
  describe: 'Show a page as the crawler sees it, or what a query finds in it',
  builder: (yargs) =>
    sourceArguments(yargs)
      .option('css', { ...ONE_VALUE, describe: 'Print what this selector finds, a line each' })
      .option('xpath', { ...ONE_VALUE, describe: 'Print what this expression finds, a line each' })
      .option('text', { type: 'boolean', describe: 'Print readable text in place of markup' })
      .option('markdown', { type: 'boolean', describe: 'Print Markdown in place of markup' })
      .option('json', { type: 'boolean', describe: "Print the query's results as one JSON array" })
      .option('headers', { type: 'boolean', describe: 'Print the status and headers of each response, and no body' })
      .option('decoded', { type: 'boolean', describe: 'Send the body to a pipe in UTF-8, not as it came' })
      .option('cached', { type: 'boolean', describe: "Use a crawl's copy of the page, if there is one" })
      .conflicts({ css: 'xpath', text: 'markdown', headers: ['css', 'xpath', 'text', 'markdown'] })
      .example('$0 fetch http://127.0.0.1:8123/product/1 --css "h1::text"', '')
      .example('$0 fetch saved.html --xpath "//a/@href"', ''),
  handler: run,
};
