/** The options that `reparse`, `diff` and `runs` share. */
import type { Argv } from 'yargs';
import { UsageError } from '../../model/errors.js';

export interface DiffArguments {
  readonly json: boolean;
  readonly 'fail-on-change': boolean;
  readonly report: string | undefined;
}

export const ONE_VALUE = { type: 'string', nargs: 1 } as const;

export function wholeNumberIn(what: string, written: string): number {
  if (/^\d{1,15}$/.test(written)) return Number(written);
  throw new UsageError(`${what} must be a whole number, not "${written}".`);
}

export function diffArguments<Others>(yargs: Argv<Others>): Argv<Others & DiffArguments> {
  return yargs
    .option('json', { type: 'boolean', default: false, describe: 'Print what changed as JSON, to standard output' })
    .option('fail-on-change', { type: 'boolean', default: false, describe: 'Exit with 1 if any item changed' })
    .option('report', { ...ONE_VALUE, describe: 'Write what changed to a self-contained HTML file' });
}
