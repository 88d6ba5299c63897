/** Each command's name and arguments. They are apart from its work, so that a command's help loads no crawler. */
import type { ArgumentsCamelCase, Argv, InferredOptionTypes } from 'yargs';
import { FORMATS } from '../tools/fix-text/lines.js';
import { TEMPLATES } from '../tools/scaffold/template-names.js';
import {
  CALLBACK_OPTION,
  JSON_OPTION,
  MATCH_OPTION,
  ONE_VALUE,
  REPEATABLE,
  runArguments,
  SET_OPTION,
  SPIDER_POSITIONAL,
  storeArguments,
} from './options.js';

export interface Declaration<Parsed> {
  readonly command: string;
  readonly describe: string;
  readonly builder: (yargs: Argv) => Argv<Parsed>;
}

/** What a command's handler is given. */
export type Arguments<Name extends keyof typeof DECLARED> = ParsedBy<(typeof DECLARED)[Name]>;
type ParsedBy<Declared> = Declared extends Declaration<infer Parsed> ? ArgumentsCamelCase<Parsed> : never;

function declare<Parsed>(
  command: string,
  describe: string,
  builder: (yargs: Argv) => Argv<Parsed>,
): Declaration<Parsed> {
  return { command, describe, builder };
}

const TEMPLATE_OPTION = {
  alias: 't',
  ...ONE_VALUE,
  default: 'basic',
  describe: `One of ${TEMPLATES.join(', ')}`,
} as const;

const JOB_OPTIONS = {
  output: {
    ...REPEATABLE,
    alias: 'o',
    describe:
      'Add items to a .jsonl, .json, .csv or .xml file (.gz compresses), .sqlite or postgres://...; - or -:csv is standard output',
  },
  overwrite: { ...REPEATABLE, alias: 'O', describe: 'Replace the same with the items, or .parquet, .xlsx or s3://...' },
  changes: { ...ONE_VALUE, describe: "Write a good run's changes from the baseline to a file, as JSON Lines" },
  metrics: { ...ONE_VALUE, describe: 'Serve Prometheus metrics on this port of loopback, or at HOST:PORT' },
  arg: { ...REPEATABLE, alias: 'a', describe: "key=value, for the spider's this.args" },
  set: SET_OPTION,
  cluster: { ...ONE_VALUE, describe: 'Hand the work to weir worker processes, through the Redis at this URL' },
} as const;

const DIFF_OPTIONS = {
  json: { type: 'boolean', default: false, describe: 'Print what changed as JSON, to standard output' },
  'fail-on-change': { type: 'boolean', default: false, describe: 'Exit with 1 if any item changed' },
  report: { ...ONE_VALUE, describe: 'Write what changed to a self-contained HTML file' },
} as const;

const STORED_RUN_OPTIONS = {
  arg: { ...REPEATABLE, alias: 'a', describe: 'key=value, to choose the crawl or to give a secret again' },
  set: SET_OPTION,
} as const;

const SOURCE_OPTIONS = {
  spider: { ...ONE_VALUE, describe: "Use this spider's settings, middleware and crawls" },
  url: { ...ONE_VALUE, describe: 'Where a file came from, for its links' },
  render: { type: 'boolean', describe: "Run the page's scripts first, in Chromium" },
  'wait-for': { ...ONE_VALUE, describe: 'Render the page, until this selector finds something' },
  set: SET_OPTION,
} as const;

function sourceArguments(
  yargs: Argv,
): Argv<{ source: string | undefined } & InferredOptionTypes<typeof SOURCE_OPTIONS>> {
  const source = { type: 'string', describe: 'A URL, a file, or - for standard input' } as const;
  // Without `nargs`, yargs takes a lone "-" for a flag.
  return yargs.positional('source', source).nargs('source', 1).options(SOURCE_OPTIONS);
}

export const DECLARED = {
  new: declare('new <dir>', 'Make a project, with a spider and a test', (yargs) =>
    yargs
      .positional('dir', { type: 'string', demandOption: true, describe: 'Its folder, which is made if need be' })
      .option('template', TEMPLATE_OPTION)
      .example('$0 new my-crawler --template sitemap', ''),
  ),
  generate: declare('generate <name> <url>', 'Add a spider to the project', (yargs) =>
    yargs
      .positional('name', { type: 'string', demandOption: true, describe: 'What weir crawl will call it' })
      .positional('url', { type: 'string', demandOption: true, describe: 'Where it starts: a URL or a domain' })
      .option('template', TEMPLATE_OPTION)
      .example('$0 generate books https://books.example.com/ -t crawl', ''),
  ),
  list: declare('list', "List the project's spiders", (yargs) => yargs.example('$0 list', '')),
  practice: declare('practice', 'Serve a shop to practise on, on loopback', (yargs) =>
    yargs
      .option('port', { type: 'number', default: 8123, describe: '0 takes any free port' })
      .option('products', { type: 'number', default: 120, describe: 'How many products the shop has' })
      .option('day', { type: 'number', default: 1, describe: '2 or 3 serves the shop as it has changed by that day' })
      .option('redesign', { type: 'boolean', describe: 'Serve the shop in a new design, for trying weir repair' })
      .example('$0 practice --port 9000', ''),
  ),
  crawl: declare('crawl <spiders..>', 'Crawl a site and keep its pages, or resume an unfinished crawl', (yargs) =>
    yargs
      .positional('spiders', { ...SPIDER_POSITIONAL, array: true, describe: "A spider's name or its file, or several" })
      .options(JOB_OPTIONS)
      .option('json', { type: 'boolean', default: false, describe: 'Print the summary as JSON, to standard output' })
      .option('fresh', {
        type: 'boolean',
        default: false,
        describe: 'Start a new crawl, and leave an unfinished one as it is',
      })
      .example('$0 crawl shop -O items.jsonl', ''),
  ),
  reparse: declare('reparse <spider>', "Run today's spider over stored pages, and say what changed", (yargs) =>
    yargs
      .positional('spider', SPIDER_POSITIONAL)
      .options(JOB_OPTIONS)
      .options(DIFF_OPTIONS)
      .option('workers', {
        ...ONE_VALUE,
        defaultDescription: 'one for each core',
        describe: 'Threads for a parallel spider; with 0 it runs on the main one',
      })
      .option('run', {
        ...ONE_VALUE,
        defaultDescription: 'the latest',
        describe: 'The crawl to replay (see weir runs)',
      })
      .option('against', {
        ...ONE_VALUE,
        defaultDescription: 'the last over the same pages',
        describe: 'The run to compare with',
      })
      .option('fetch-missing', { type: 'boolean', default: false, describe: 'Download what is not in the cache' })
      .option('every-page', {
        type: 'string',
        describe: 'Run a callback (parse, if none is named) on each stored page, in place of the start requests',
      })
      .option('sinks', { type: 'boolean', default: false, describe: "Also give the items to the spider's sinks" })
      .example('$0 reparse shop -O items.jsonl --report changes.html', ''),
  ),
  repair: declare(
    'repair <spider>',
    'Mend the selectors that a redesign broke, and prove it on stored pages',
    (yargs) =>
      yargs
        .positional('spider', SPIDER_POSITIONAL)
        .option('write', { type: 'boolean', describe: "Make the proven repairs in the spider's files" })
        .option('json', { type: 'boolean', describe: 'Print the report as JSON' })
        .option('run', { ...ONE_VALUE, defaultDescription: 'the latest', describe: 'The crawl that has the new pages' })
        .option('against', {
          ...ONE_VALUE,
          defaultDescription: 'the last good run before that crawl',
          describe: 'The run that has the old pages',
        })
        .options(STORED_RUN_OPTIONS)
        .example('$0 repair shop --write', ''),
  ),
  snapshot: declare(
    'snapshot <spider>',
    'Save a few stored pages under test/, or check the spider against them',
    (yargs) =>
      yargs
        .positional('spider', SPIDER_POSITIONAL)
        .option('check', { type: 'boolean', describe: 'Replay the saved pages, and exit with 1 if anything differs' })
        .options(STORED_RUN_OPTIONS)
        .example('$0 snapshot shop', '')
        .example('$0 snapshot shop --check', ''),
  ),
  worker: declare(
    'worker <spider>',
    'Download pages and run callbacks for a crawl or a reparse that has --cluster',
    (yargs) =>
      yargs
        .positional('spider', SPIDER_POSITIONAL)
        .option('cluster', { ...ONE_VALUE, demandOption: true, describe: "The URL of the coordinator's Redis" })
        .option('set', {
          ...SET_OPTION,
          describe: "setting=value, for this machine's own, such as concurrency",
        })
        .example('$0 worker shop --cluster redis://10.0.0.5:6379', ''),
  ),
  runs: declare('runs [spider]', 'List the stored crawls and reparses, and which are good', (yargs) =>
    yargs
      .positional('spider', { type: 'string', describe: "Only this spider's: its name, or its file" })
      .option('missing', {
        ...ONE_VALUE,
        describe: "Takes a reparse's id, and lists its requests that were not in the cache",
      })
      .option('set', SET_OPTION)
      .option('json', { type: 'boolean', default: false, describe: 'Print JSON' })
      .example('$0 runs shop', ''),
  ),
  accept: declare(
    'accept <spider> [run]',
    'Take a failed run as good, and publish its items with no new crawl',
    (yargs) =>
      yargs
        .positional('spider', SPIDER_POSITIONAL)
        .positional('run', {
          type: 'string',
          defaultDescription: 'the latest',
          describe: "The run's id (see weir runs)",
        })
        .option('arg', { ...REPEATABLE, alias: 'a', describe: 'key=value, for a secret that a sink needs' })
        .option('set', SET_OPTION)
        .example('$0 accept shop 7', ''),
  ),
  cacheStats: declare('stats', 'Count the pages of each run, and the disk that they take', (yargs) =>
    runArguments(yargs).option('json', JSON_OPTION).example('$0 cache stats', ''),
  ),
  cacheLs: declare('ls', "List the pages of each spider's latest crawl", (yargs) =>
    runArguments(yargs)
      .option('match', MATCH_OPTION)
      .option('json', { ...JSON_OPTION, describe: 'Print JSON Lines' })
      .example('$0 cache ls --match /product/', ''),
  ),
  cacheShow: declare('show <url>', "Show a stored page's headers and charset, or its body", (yargs) =>
    runArguments(yargs)
      .positional('url', { type: 'string', demandOption: true })
      .option('raw', { type: 'boolean', describe: 'Print only the bytes of the body' })
      .option('decoded', { type: 'boolean', describe: 'Print only the text of the body, in UTF-8' })
      .option('json', JSON_OPTION)
      .conflicts({ raw: ['decoded', 'json'], decoded: 'json' })
      .example('$0 cache show http://127.0.0.1:8123/product/1 --decoded', ''),
  ),
  cacheVerify: declare('verify', 'Check every page against its checksums', (yargs) =>
    runArguments(yargs).option('json', JSON_OPTION).example('$0 cache verify --spider shop', ''),
  ),
  cachePrune: declare('prune', 'Remove runs with their pages and items, and give the space back', (yargs) =>
    runArguments(yargs)
      .describe('run', 'Remove this run. A crawl takes its reparses with it')
      .option('older-than', {
        ...ONE_VALUE,
        describe: 'Remove crawls last used before this age or date',
      })
      .option('keep', { type: 'number', nargs: 1, describe: "Spare this many of each spider's newest crawls" })
      .option('dry-run', { type: 'boolean', describe: 'List what would go, and remove nothing' })
      .example('$0 cache prune --older-than 30d --keep 1', ''),
  ),
  cacheExport: declare('export <file>', "Write the pages of each spider's latest crawl as WARC 1.1", (yargs) =>
    runArguments(yargs)
      .positional('file', { type: 'string', demandOption: true, describe: 'A .warc.gz or .warc file, or -' })
      .nargs('file', 1)
      .option('keep-cookies', { type: 'boolean', describe: 'Keep Set-Cookie headers, which may hold a session' })
      .example('$0 cache export shop.warc.gz --spider shop', ''),
  ),
  cacheImport: declare('import [files..]', "Make the pages of WARC files a spider's latest crawl", (yargs) =>
    storeArguments(yargs, 'Whose pages they are. A project with one spider needs none')
      .positional('files', { type: 'string', array: true, default: [], defaultDescription: 'standard input' })
      .example('$0 cache import site.warc.gz --spider shop', ''),
  ),
  diff: declare('diff [before] [after]', "Compare two runs' items, and say whether their pages differed", (yargs) =>
    yargs
      .options(DIFF_OPTIONS)
      .positional('before', {
        type: 'string',
        defaultDescription: 'the baseline',
        describe: "A run's id (see weir runs)",
      })
      .positional('after', { type: 'string', defaultDescription: 'the latest', describe: "Another run's id" })
      .option('key', { ...ONE_VALUE, defaultDescription: "the spider's", describe: 'The field to match items by' })
      .option('all', { type: 'boolean', default: false, describe: 'Print every change; with --json, one a line' })
      .option('spider', { ...ONE_VALUE, describe: 'The spider whose latest run to compare, and whose settings to use' })
      .option('set', SET_OPTION)
      .example('$0 diff --spider shop', ''),
  ),
  shell: declare('shell [source]', 'Try queries on a page, in a REPL', (yargs) =>
    sourceArguments(yargs)
      .option('fresh', { type: 'boolean', describe: 'Download pages even if a crawl has kept them' })
      .option('code', { alias: 'c', ...ONE_VALUE, describe: 'Run this, print its result, and exit' })
      .example('$0 shell http://127.0.0.1:8123/product/1', '')
      .example('$0 shell saved.html -c "page.links()"', ''),
  ),
  fetch: declare('fetch [source]', 'Show a page as the crawler sees it, or what a query finds in it', (yargs) =>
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
  ),
  why: declare('why <query> [source]', 'Explain why a query finds nothing, on one page or across a crawl', (yargs) =>
    sourceArguments(yargs)
      .positional('query', { type: 'string', demandOption: true, describe: 'A CSS selector or an XPath expression' })
      .describe('spider', "Look at every page of this spider's latest crawl, or use its settings for one page")
      .option('xpath', { type: 'boolean', describe: 'Read the query as XPath, even if it is valid CSS' })
      .option('callback', CALLBACK_OPTION)
      .option('match', MATCH_OPTION)
      .option('all', { type: 'boolean', describe: 'List every page and every likely cause' })
      .option('json', { type: 'boolean', describe: 'Print the report as JSON' })
      .example('$0 why "table > tr" saved.html', '')
      .example('$0 why ".price::text" --spider shop --callback product', ''),
  ),
  ui: declare('ui', 'See runs, items and stored pages in a browser, and try selectors on them', (yargs) =>
    storeArguments(yargs, "Use this spider's store, and its file")
      .option('port', { type: 'number', defaultDescription: '8124 if it is free', describe: '0 takes any free port' })
      .option('arg', { ...REPEATABLE, alias: 'a', describe: "key=value, to give the spider's code a secret again" })
      .example('$0 ui --port 9000', ''),
  ),
  suggest: declare('suggest <text> [source]', 'Find selectors for a text that you can see on a page', (yargs) =>
    sourceArguments(yargs)
      .positional('text', { type: 'string', demandOption: true, describe: 'A value, as the page shows it' })
      .describe('spider', "Rank the selectors by how they do on the pages of this spider's latest crawl")
      .option('xpath', { type: 'boolean', describe: 'Suggest XPath, and not CSS' })
      .option('callback', CALLBACK_OPTION)
      .option('all', { type: 'boolean', describe: 'List more selectors' })
      .option('json', { type: 'boolean', describe: 'Print the selectors as JSON' })
      .example('$0 suggest "In stock" saved.html', '')
      .example('$0 suggest SKU-00007 --spider shop', ''),
  ),
  compare: declare(
    'compare [files..]',
    'Time a selector in weir and in other engines, and list the pages where they differ',
    (yargs) =>
      storeArguments(yargs, "Use the pages of this spider's latest crawl")
        .positional('files', {
          type: 'string',
          array: true,
          default: [],
          defaultDescription: 'none',
          describe: 'Pages, or folders of them',
        })
        .option('css', { ...ONE_VALUE, demandOption: true, describe: 'The selector' })
        .option('engines', {
          ...ONE_VALUE,
          describe: 'Only these, with commas: cheerio, htmlparser2, node-html-parser, chromium',
        })
        .option('callback', CALLBACK_OPTION)
        .option('match', MATCH_OPTION)
        .option('limit', { type: 'number', nargs: 1, describe: 'Stop after this many pages' })
        .option('all', { type: 'boolean', describe: 'List every page that differs' })
        .option('json', { type: 'boolean', describe: 'Print the report as JSON' })
        .example('$0 compare --spider shop --css "a.product::attr(href)"', ''),
  ),
  encodings: declare('encodings <spider>', "Audit how the pages of a spider's last crawl decode", (yargs) =>
    yargs
      .positional('spider', SPIDER_POSITIONAL)
      .option('set', SET_OPTION)
      .option('json', { type: 'boolean', default: false, describe: 'Print the audit as JSON' })
      .example('$0 encodings shop -s encoding=shift_jis', ''),
  ),
  fixText: declare('fix-text [file]', 'Repair mojibake in a JSON Lines, JSON, CSV or text file', (yargs) =>
    yargs
      .positional('file', { type: 'string', describe: 'The file to read; standard input if left out' })
      .option('output', { ...ONE_VALUE, alias: 'o', describe: 'Write a new file, in place of standard output' })
      .option('overwrite', {
        ...ONE_VALUE,
        alias: 'O',
        describe: 'Replace a file, which may be the input, once all is done',
      })
      .conflicts('output', 'overwrite')
      .option('format', { ...ONE_VALUE, choices: FORMATS, describe: "By default, from the file's name or text" })
      .option('encoding', { ...ONE_VALUE, describe: 'Convert the file to UTF-8 from this encoding' })
      .option('verbose', { type: 'boolean', alias: 'v', default: false, describe: 'Show every repair' })
      .example('$0 fix-text items.jsonl -o repaired.jsonl', ''),
  ),
  version: declare('version', "Print weir's version", (yargs) =>
    yargs
      .option('verbose', {
        alias: 'v',
        type: 'boolean',
        default: false,
        describe: 'Also the parser, Node and the store format',
      })
      .example('$0 version -v', ''),
  ),
};
