import { resolve } from 'node:path';
import type { CommandModule } from 'yargs';
import { templateCalled, TEMPLATES } from '../tools/scaffold/template-names.js';
import { UsageError } from '../util/errors.js';
import { ONE_VALUE } from './options.js';
import { say, shellWord } from './terminal.js';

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
