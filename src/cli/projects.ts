import { resolve } from 'node:path';
import { templateCalled } from '../tools/scaffold/template-names.js';
import { UsageError } from '../util/errors.js';
import { maskSecrets } from '../util/masking.js';
import { VERSION } from '../util/version.js';
import type { Arguments } from './arguments.js';
import { say, shellWord, print } from './terminal.js';

function outputFlagsOf(template: string): string {
  return template === 'monitor' ? "--changes 'changes/{date}-{run}.jsonl'" : '-O items.jsonl';
}

export async function runNew({ dir, template }: Arguments<'new'>): Promise<void> {
  if (dir.trim() === '') throw new UsageError("Name the project's folder. A dot is the current one.");
  const { createProject } = await import('../tools/scaffold/new-project.js');
  createProject(dir, templateCalled(template));
  const steps = [
    ...(resolve(dir) === process.cwd() ? [] : [`cd ${shellWord(dir)}`]),
    'npm install',
    'npx weir practice    # leave it running, and go on in another terminal',
    `npx weir crawl shop ${outputFlagsOf(template)}`,
  ];
  say(`Made a project in ${resolve(dir)}. Its spider is spiders/shop.ts. To run it:\n\n  ${steps.join('\n  ')}\n`);
}

export async function runGenerate({ name, url, template }: Arguments<'generate'>): Promise<void> {
  const [{ Project }, { createSpider, startUrlOf }] = await Promise.all([
    import('../crawler/executor/project.js'),
    import('../tools/scaffold/new-spider.js'),
  ]);
  const start = startUrlOf(url);
  const file = await createSpider(Project.around(process.cwd()), name, start, templateCalled(template));
  say(`Wrote ${file}. Its selectors and fields are examples, from the practice shop. Find your own, and run it:

  npx weir shell ${shellWord(maskSecrets(start.href))}
  npx weir crawl ${shellWord(name)} ${outputFlagsOf(template)}
`);
}

export async function runList(): Promise<void> {
  const { Project } = await import('../crawler/executor/project.js');
  const project = Project.around(process.cwd());
  const { spiders, broken } = await project.survey();
  for (const name of spiders.map(({ spider }) => spider.name).toSorted()) print(name);
  for (const line of broken) say(line);
  if (spiders.length === 0) say(`There are no spiders in the "spiders" folder of ${project.root}.`);
}

export async function runPractice({ port, products, day, redesign }: Arguments<'practice'>): Promise<void> {
  if (!Number.isInteger(port) || port < 0 || port > 65_535)
    throw new UsageError('--port takes a whole number from 0 to 65535.');
  if (!Number.isInteger(products) || products < 1) throw new UsageError('--products takes a whole number, 1 or more.');
  if (![1, 2, 3].includes(day)) throw new UsageError('--day takes 1, 2 or 3.');
  const { servePracticeSite } = await import('../tools/practice/server.js');
  const site = await servePracticeSite({ port, products, day, isRedesigned: redesign });
  print(site.url);
  say('The practice site is up. Press Ctrl-C to stop it.');
  // The process ends once its command returns.
  await new Promise(() => {});
}

export async function runVersion({ verbose }: Arguments<'version'>): Promise<void> {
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
}
