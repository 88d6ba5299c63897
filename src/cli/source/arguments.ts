import type { Argv } from 'yargs';

export interface SourceArguments {
  readonly source: string | undefined;
  readonly spider: string | undefined;
  readonly url: string | undefined;
  readonly set: string[];
}

/** What `fetch` and `shell` share. */
export function sourceArguments(yargs: Argv): Argv<SourceArguments> {
  return (
    yargs
      .positional('source', { type: 'string', describe: 'A URL, a file, or - for standard input' })
      // Without this, yargs takes a lone "-" for a flag.
      .nargs('source', 1)
      .option('spider', { type: 'string', nargs: 1, describe: "Use this spider's settings, middleware and crawls" })
      .option('url', { type: 'string', nargs: 1, describe: 'Where a file came from, for its links' })
      .option('set', {
        alias: 's',
        type: 'string',
        nargs: 1,
        default: [],
        defaultDescription: 'none',
        coerce: (given: string | string[]): string[] => [given].flat(),
        describe: 'setting=value',
      })
  );
}
