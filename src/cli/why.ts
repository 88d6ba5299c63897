import type { HistoryFilter, QueryHistory } from '../tools/repair/query-history.js';
import { checkQuery, languageOf } from '../tools/why/explain.js';
import { QuerySurvey } from '../tools/why/survey.js';
import { PageLimitError, QueryError, UsageError } from '../util/errors.js';
import type { Arguments } from './arguments.js';
import { pairsOf, renderOf } from './options.js';
import { printJson, say } from './terminal.js';
import { printWhy } from './why-report.js';

export async function runWhy(argv: Arguments<'why'>): Promise<void> {
  const { query, source, spider, url, callback, match } = argv;
  if (source === undefined && spider === undefined)
    throw new UsageError('Name a URL or a file, - for standard input, or a spider with --spider.');
  if (source !== undefined && (callback ?? match) !== undefined)
    throw new UsageError('--callback and --match choose among the pages of a crawl, and this is one page.');
  const render = renderOf(argv);
  if (source === undefined && render !== undefined)
    throw new UsageError("--render and --wait-for are for one URL. A crawl's pages are read as it stored them.");
  const language = argv.xpath ? 'xpath' : languageOf(query);
  checkQuery(language, query);
  const survey = new QuerySurvey(language, query);
  const overrides = pairsOf('-s', argv.set);
  let history: QueryHistory[] = [];
  const readHistory = async (name: string, filter: HistoryFilter): Promise<QueryHistory[]> =>
    (await import('../tools/repair/query-history.js')).readQueryHistory(name, overrides, { language, query }, filter);
  if (source !== undefined) {
    const { PageSource } = await import('../tools/pages/page-source.js');
    const pages = await PageSource.open({ spider, overrides, render, onNote: say });
    const { page, origin, responses, crawl } = await pages.read(source, { url });
    if (responses.length > 0) say(`${page.status} ${page.url} (${origin})`);
    survey.add(page, source);
    if (crawl !== undefined && survey.report.matches === 0)
      history = await readHistory(spider ?? crawl.spider, { url: responses[responses.length - 1].url });
  } else if (spider !== undefined) {
    const { crawledPages } = await import('../tools/pages/crawled-pages.js');
    let refusal: QueryError | undefined;
    for await (const { page, name, callbacks } of crawledPages(spider, overrides, { callback, match }, say)) {
      try {
        survey.add(page, name, callbacks);
      } catch (error) {
        // A query with a prefix suits only the XML among the pages.
        if (error instanceof QueryError) refusal = error;
        else if (error instanceof PageLimitError) say(`Left out ${name}: ${error.message}`);
        else throw error;
      }
    }
    if (refusal !== undefined && survey.report.pages === 0) throw refusal;
    if (refusal !== undefined) say('Left out the pages for whose format the query is not valid.');
    history = await readHistory(spider, { callback, match });
  }
  if (argv.json) printJson({ ...survey.report, history });
  else printWhy(survey.report, history, source !== undefined, argv.all === true);
}
