/** Reads the command line, and runs the command that it names. */
import yargs, { type Arguments, type CommandModule } from 'yargs';
import { UsageError } from '../util/errors.js';
import { didYouMean } from '../util/nearest.js';
import { VERSION } from '../util/version.js';
import { COMMANDS, nameOf } from './commands.js';
import { ONE_VALUE } from './options.js';
import { enterProject } from './project-option.js';

/** What yargs passes to a check, which its published types get wrong. */
interface Declared {
  readonly string: readonly string[];
  readonly number: readonly string[];
  readonly array: readonly string[];
  readonly default: Readonly<Record<string, unknown>>;
}

/** yargs takes the `-:csv` of `-o -:csv` for a flag, unless it is joined to its option. */
function joinStdoutFormats(args: readonly string[]): string[] {
  const isJoined = (at: number): boolean =>
    /^(?:-[oO]|--output|--overwrite)$/.test(args[at - 1] ?? '') && args[at]?.startsWith('-:');
  return args.flatMap((arg, at) => (isJoined(at) ? [] : isJoined(at + 1) ? `${arg}=${args[at + 1]}` : arg));
}

/** Whatever an option's type, yargs gives a list if it is repeated and `false` for `--no-name`. */
function checkValues(argv: Arguments, declared: Declared): string | true {
  // A single letter is an alias, which has no default of its own.
  for (const name of [...declared.string, ...declared.number].filter((each) => each.length > 1)) {
    const values = [argv[name]].flat();
    const isRepeatable = declared.array.includes(name) || Array.isArray(declared.default[name]);
    if (values.includes(false)) return `--${name} takes a value, so there is no --no-${name}.`;
    if (values.length > 1 && !isRepeatable) return `--${name} can be given only once.`;
  }
  return true;
}

export async function dispatch(args: readonly string[]): Promise<void> {
  const commands = Object.values(COMMANDS).flat();
  const names = commands.flatMap((command) => [nameOf(command), command.aliases ?? []].flat());
  const [first] = args;
  if (!first.startsWith('-') && !names.includes(first))
    throw new UsageError(`There is no command "${first}".${didYouMean(first, names)} See weir --help.`);
  const advice = `See weir ${names.includes(first) ? `${first} ` : ''}--help.`;
  const folder = process.cwd();
  const parser = yargs(joinStdoutFormats(args))
    .scriptName('weir')
    .locale('en')
    .parserConfiguration({ 'dot-notation': false })
    .command(commands as CommandModule[])
    .option('project', { ...ONE_VALUE, describe: "The project's folder, if the command is not typed in it" })
    .demandCommand(1, 'Name a command.')
    .strict()
    .check((argv, declared) => checkValues(argv, declared as unknown as Declared))
    .middleware(enterProject)
    .version(VERSION)
    .alias('help', 'h')
    // yargs lays out a command's help whenever it runs one, and wrapping it takes longer than all the rest.
    .wrap(args.includes('--help') || args.includes('-h') ? Math.min(process.stdout.columns || 80, 120) : null)
    .fail((message: string | null, error: Error | undefined) => {
      throw message === null && error !== undefined ? error : new UsageError(`${message}\n${advice}`);
    });
  try {
    await parser.parseAsync();
  } finally {
    // The command may be run again, in a child process.
    if (process.cwd() !== folder) process.chdir(folder);
  }
}
