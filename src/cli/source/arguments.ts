import type { Argv } from 'yargs';
import type { Render } from '../../document/request/render.js';
import { ONE_VALUE, SET_OPTION } from '../options.js';

export interface SourceArguments {
  readonly source: string | undefined;
  readonly spider: string | undefined;
  readonly url: string | undefined;
  readonly set: string[];
  readonly render: boolean | undefined;
  readonly 'wait-for': string | undefined;
}

export function renderOf({ render, 'wait-for': waitFor }: SourceArguments): Render | undefined {
  return waitFor === undefined ? render : { waitFor };
}

/** What `fetch`, `shell` and `why` share. */
export function sourceArguments(yargs: Argv): Argv<SourceArguments> {
  return (
    yargs
      .positional('source', { type: 'string', describe: 'A URL, a file, or - for standard input' })
      // Without this, yargs takes a lone "-" for a flag.
      .nargs('source', 1)
      .option('spider', { ...ONE_VALUE, describe: "Use this spider's settings, middleware and crawls" })
      .option('url', { ...ONE_VALUE, describe: 'Where a file came from, for its links' })
      .option('render', { type: 'boolean', describe: "Run the page's scripts first, in Chromium" })
      .option('wait-for', { ...ONE_VALUE, describe: 'Render the page, until this selector finds something' })
      .option('set', SET_OPTION)
  );
}
