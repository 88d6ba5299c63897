import type { CommandModule } from 'yargs';
import { templateCalled } from '../tools/scaffold/template-names.js';
import { maskSecrets } from '../util/masking.js';
import { TEMPLATE_OPTION } from './new.js';
import { say, shellWord } from './terminal.js';

export const generateCommand: CommandModule<object, { name: string; url: string; template: string }> = {
  command: 'generate <name> <url>',
  aliases: 'genspider',
  describe: 'Add a spider to the project',
  builder: (yargs) =>
    yargs
      .positional('name', { type: 'string', demandOption: true, describe: 'What weir crawl will call it' })
      .positional('url', { type: 'string', demandOption: true, describe: 'Where it starts: a URL or a domain' })
      .option('template', TEMPLATE_OPTION)
      .example('$0 generate books https://books.example.com/ -t crawl', ''),
  async handler({ name, url, template }) {
    const [{ Project }, { createSpider, startUrlOf }] = await Promise.all([
      import('../crawler/executor/project.js'),
      import('../tools/scaffold/new-spider.js'),
    ]);
    const start = startUrlOf(url);
    const file = await createSpider(Project.around(process.cwd()), name, start, templateCalled(template));
    say(`Wrote ${file}. Its selectors and fields are examples, from the practice shop. Find your own, and run it:

  npx weir shell ${shellWord(maskSecrets(start.href))}
  npx weir crawl ${shellWord(name)} -O items.jsonl
`);
  },
};
