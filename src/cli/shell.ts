import type { CommandModule } from 'yargs';
import { ONE_VALUE, pairsOf, renderOf, type SourceArguments, sourceArguments } from './options.js';
import { say } from './terminal.js';

interface ShellArguments extends SourceArguments {
  readonly fresh: boolean | undefined;
  readonly code: string | undefined;
}

export const shellCommand: CommandModule<object, ShellArguments> = {
  command: 'shell [source]',
  describe: 'Try queries on a page, in a REPL',
  builder: (yargs) =>
    sourceArguments(yargs)
      .option('fresh', { type: 'boolean', describe: 'Download pages even if a crawl has kept them' })
      .option('code', { alias: 'c', ...ONE_VALUE, describe: 'Run this, print its result, and exit' })
      .example('$0 shell http://127.0.0.1:8123/product/1', '')
      .example('$0 shell saved.html -c "page.links()"', ''),
  async handler(argv) {
    const { source, spider, url, set, fresh = false, code } = argv;
    const [{ PageSource }, { runShell }] = await Promise.all([
      import('../tools/pages/page-source.js'),
      import('./repl/shell.js'),
    ]);
    const pages = await PageSource.open({ spider, overrides: pairsOf('-s', set), render: renderOf(argv), onNote: say });
    await runShell(pages, { source, url, cached: !fresh, code });
  },
};
