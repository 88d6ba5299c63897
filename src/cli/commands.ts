/** Commands import what they need inside their handlers, so that listing them costs next to nothing. */
import type { CommandModule } from 'yargs';
import { acceptCommand } from './accept.js';
import { cacheCommand } from './cache.js';
import { compareCommand } from './compare.js';
import { crawlCommand, reparseCommand, workerCommand } from './crawling.js';
import { diffCommand } from './diff.js';
import { encodingsCommand } from './encodings.js';
import { fetchCommand } from './fetch.js';
import { fixTextCommand } from './fix-text.js';
import { generateCommand, listCommand, newCommand, practiceCommand, versionCommand } from './projects.js';
import { runsCommand } from './runs.js';
import { shellCommand } from './shell.js';
import { whyCommand } from './why.js';

/** What the overview needs of a command, whatever its arguments are. */
export type Command = Pick<CommandModule, 'command' | 'aliases' | 'describe'>;

/** By the heading that each has in `weir --help`. */
export const COMMANDS: Readonly<Record<string, readonly Command[]>> = {
  Projects: [newCommand, generateCommand, listCommand, practiceCommand],
  Crawling: [crawlCommand, reparseCommand, workerCommand, runsCommand, acceptCommand, diffCommand, cacheCommand],
  'Looking around': [shellCommand, fetchCommand, whyCommand, compareCommand, encodingsCommand],
  Other: [fixTextCommand, versionCommand],
};

/** The text of `weir --help`. It is made without yargs, which takes longer to load than Node takes to start. */
export function overview(): string {
  const width = Math.max(...Object.values(COMMANDS).flatMap((group) => group.map((each) => nameOf(each).length)));
  const line = (command: Command): string => {
    const aliases = command.aliases === undefined ? '' : ` (also: ${String(command.aliases)})`;
    return `  ${nameOf(command).padEnd(width)}  ${command.describe}${aliases}`;
  };
  return [
    'Usage: weir <command> [options]',
    ...Object.entries(COMMANDS).map(([heading, group]) => [`${heading}:`, ...group.map(line)].join('\n')),
    'Examples:\n  weir new my-crawler\n  weir crawl shop -O items.jsonl',
    'weir <command> --help shows its arguments and an example.',
  ].join('\n\n');
}

export function nameOf({ command }: Command): string {
  return String(command).split(' ', 1)[0];
}
