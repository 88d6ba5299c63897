import { once } from 'node:events';
import { openSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { start } from 'node:repl';
import { ReadStream } from 'node:tty';
import { importSurface } from '../../crawler/executor/surface.js';
import { storeExists } from '../../crawler/storage/format.js';
import type { Page } from '../../document/page/page.js';
import { isRequest, type Request } from '../../document/request/request.js';
import { STANDARD_INPUT, type Obtained, PageSource } from '../../tools/pages/page-source.js';
import { UsageError } from '../../util/errors.js';
import type { Arguments } from '../arguments.js';
import { pairsOf, renderOf } from '../options.js';
import { say, showsColour } from '../terminal.js';
import { describeError, describeValue, harmlessConsole } from './display.js';
import { awaitResults, runScript } from './script.js';

const HELP = `  page           try page.get('h1::text'), page.css('a').getAll() or page.links()
  fetch(target)  replaces page with that of a URL, a link or a request
Tab completes a name, and Ctrl-D leaves.`;

function tellOf({ page, origin, responses }: Obtained): void {
  say(`${responses.length > 0 ? `${page.status} ` : ''}${page.url} (${origin})`);
}

/** Sets the global `page`. The function that it gives sets the others, and must wait until the REPL has set its own. */
async function provideGlobals(pages: PageSource, { source, url, fresh }: Arguments<'shell'>): Promise<() => void> {
  const cached = fresh !== true;
  const scope = globalThis as { page?: Page; response?: Page };
  const show = (obtained: Obtained): void => {
    tellOf(obtained);
    // `response` is Scrapy's name for it.
    scope.page = scope.response = obtained.page;
  };
  const fetch = async (target: Parameters<Page['follow']>[0] | Request | URL): Promise<void> => {
    const { page } = scope;
    const isOnline = page !== undefined && /^https?:/.test(page.url);
    if (isRequest(target)) show(await pages.request(target, cached));
    else if (isOnline) show(await pages.request(page.follow(target), cached));
    else if (typeof target === 'string' || target instanceof URL) show(await pages.read(String(target), { cached }));
    else throw new UsageError('This page has no http URL for its links to start from. Give it one with --url.');
  };
  scope.page = undefined;
  if (source !== undefined) show(await pages.read(source, { url, cached }));
  const weir = await importSurface();
  const { settings, loaded } = pages;
  return () => Object.assign(globalThis, weir, { fetch, settings, spider: loaded?.spider, console: harmlessConsole() });
}

/** The page has used up standard input. */
function openKeyboard(): ReadStream {
  try {
    return new ReadStream(openSync('/dev/tty', 'r'));
  } catch {
    throw new UsageError('The page is on standard input, and there is no terminal to type in. Give the code with -c.');
  }
}

async function converse(input: NodeJS.ReadStream, dataDir: string, prepare: () => void): Promise<void> {
  say(HELP);
  const server = start({
    input,
    output: process.stdout,
    prompt: 'weir> ',
    useGlobal: true,
    useColors: showsColour(process.stdout),
    // A preview is drawn in grey, and doesn't pass through the writer.
    preview: false,
    ignoreUndefined: true,
    breakEvalOnSigint: true,
    writer: (value: unknown): string => (value instanceof Error ? describeError(value) : describeValue(value)),
  });
  awaitResults(server);
  prepare();
  if (storeExists(dataDir)) server.setupHistory(join(dataDir, 'shell-history'), () => {});
  await once(server, 'exit');
  input.destroy();
}

export async function runShell(argv: Arguments<'shell'>): Promise<void> {
  const { source, spider, code } = argv;
  const overrides = pairsOf('-s', argv.set);
  const pages = await PageSource.open({ spider, overrides, render: renderOf(argv), onNote: say });
  const input = source === STANDARD_INPUT && code === undefined ? openKeyboard() : process.stdin;
  const prepare = await provideGlobals(pages, argv);
  if (code === undefined && input.isTTY) return converse(input, pages.settings.dataDir, prepare);
  const lines = code?.split(/\r?\n/) ?? createInterface({ input, crlfDelay: Infinity });
  if (!(await runScript(lines, prepare))) process.exitCode = 1;
}
