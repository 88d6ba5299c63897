import { resolve } from 'node:path';
import type { CommandModule } from 'yargs';
import { templateCalled, TEMPLATES } from '../tools/scaffold/template-names.js';
import { UsageError } from '../util/errors.js';
import { maskSecrets } from '../util/masking.js';
import { VERSION } from '../util/version.js';
import { ONE_VALUE } from './options.js';
import { say, shellWord, print } from './terminal.js';

export const TEMPLATE_OPTION = {
  alias: 't',
  ...ONE_VALUE,
  default: 'basic',
  describe: `One of ${TEMPLATES.join(', ')}`,
} as const;

export const newCommand: CommandModule<object, { dir: string; template: string }> = {
  command: 'new <dir>',
  aliases: 'startproject',
  describe: 'Make a project, with a spider and a test',
  builder: (yargs) =>
    yargs
      .positional('dir', { type: 'string', demandOption: true, describe: 'Its folder, which is made if need be' })
      .option('template', TEMPLATE_OPTION)
      .example('$0 new my-crawler --template sitemap', ''),
  async handler({ dir, template }) {
    if (dir.trim() === '') throw new UsageError("Name the project's folder. A dot is the current one.");
    const { createProject } = await import('../tools/scaffold/new-project.js');
    createProject(dir, templateCalled(template));
    const steps = [
      ...(resolve(dir) === process.cwd() ? [] : [`cd ${shellWord(dir)}`]),
      'npm install',
      'npx weir practice    # leave it running, and go on in another terminal',
      'npx weir crawl shop -O items.jsonl',
    ];
    say(`Made a project in ${resolve(dir)}. Its spider is spiders/shop.ts. To run it:\n\n  ${steps.join('\n  ')}\n`);
  },
};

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

export const listCommand: CommandModule = {
  command: 'list',
  describe: "List the project's spiders",
  builder: (yargs) => yargs.example('$0 list', ''),
  async handler() {
    const { Project } = await import('../crawler/executor/project.js');
    const project = Project.around(process.cwd());
    const { spiders, broken } = await project.survey();
    for (const name of spiders.map(({ spider }) => spider.name).toSorted()) print(name);
    for (const line of broken) say(line);
    if (spiders.length === 0) say(`There are no spiders in the "spiders" folder of ${project.root}.`);
  },
};

const DEFAULT_PORT = 8123;

export const practiceCommand: CommandModule<object, { port: number; products: number }> = {
  command: 'practice',
  describe: 'Serve a shop to practise on, on loopback',
  builder: (yargs) =>
    yargs
      .option('port', { type: 'number', default: DEFAULT_PORT, describe: '0 takes any free port' })
      .option('products', { type: 'number', default: 120, describe: 'How many products the shop has' })
      .example('$0 practice --port 9000', ''),
  async handler({ port, products }) {
    if (!Number.isInteger(port) || port < 0 || port > 65_535)
      throw new UsageError('--port takes a whole number from 0 to 65535.');
    if (!Number.isInteger(products) || products < 1)
      throw new UsageError('--products takes a whole number, 1 or more.');
    const { servePracticeSite } = await import('../tools/practice/server.js');
    const site = await servePracticeSite({ port, products });
    print(site.url);
    say('The practice site is up. Press Ctrl-C to stop it.');
    // The process ends once its command returns.
    await new Promise(() => {});
  },
};

export const versionCommand: CommandModule<object, { verbose: boolean }> = {
  command: 'version',
  describe: "Print weir's version",
  builder: (yargs) =>
    yargs
      .option('verbose', {
        alias: 'v',
        type: 'boolean',
        default: false,
        describe: 'Also the parser, Node and the store format',
      })
      .example('$0 version -v', ''),
  async handler({ verbose }) {
    print(`weir ${VERSION}`);
    if (!verbose) return;
    const [{ scanPathInUse }, { STORE_FORMAT }] = await Promise.all([
      import('../document/html/parser.js'),
      import('../crawler/storage/format.js'),
    ]);
    print("parser: weir's own, by the WHATWG HTML Standard");
    print(`scan path: ${scanPathInUse() === 'simd' ? 'WebAssembly SIMD kernel' : 'TypeScript tokenizer'}`);
    print(`node: ${process.version}`);
    print(`store format: ${STORE_FORMAT}`);
  },
};
