import { isUtf8 } from 'node:buffer';
import type { StoredResponse } from '../crawler/model/response.js';
import { mayBeMarkup } from '../document/page/format.js';
import { parse, type Page } from '../document/page/page.js';
import { isSuccess } from '../document/request/statuses.js';
import { PageSource, type Obtained } from '../tools/pages/page-source.js';
import { UsageError } from '../util/errors.js';
import { maskSecrets } from '../util/masking.js';
import type { Arguments } from './arguments.js';
import { pairsOf, renderOf } from './options.js';
import { say, shellWord, visibleJson, writeData } from './terminal.js';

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

function writeMatches(page: Page, { source = '-', css, xpath, text, markdown, json }: Arguments<'fetch'>): void {
  const query = css ?? xpath;
  const type = page.headers['content-type'];
  if (markdown && query === undefined && !mayBeMarkup(type))
    throw new UsageError(
      `The response is ${type}, and --markdown converts HTML. Leave it out to get the body, or add --css :root if it is HTML all the same.`,
    );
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

export async function runFetch(argv: Arguments<'fetch'>): Promise<void> {
  const { source, spider, url, css, xpath, text, markdown, json, headers, decoded = false, cached } = argv;
  if (source === undefined && process.stdin.isTTY)
    throw new UsageError('Name a URL or a file, or send a page to standard input.');
  if (json && (css ?? xpath) === undefined) throw new UsageError('--json needs a query: add --css or --xpath.');
  if (headers && !/^https?:/i.test(source ?? '')) throw new UsageError('--headers needs a URL: a file has none.');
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
