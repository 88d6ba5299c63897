/** The kinds of option that several commands share, and the readers of their values. */
import type { Argv } from 'yargs';
import type { Render } from '../document/request/render.js';
import { UsageError } from '../util/errors.js';

export const ONE_VALUE = { type: 'string', nargs: 1 } as const;

/** Not yargs' `array`, which takes the "-" of standard output for a flag. */
export const REPEATABLE = {
  ...ONE_VALUE,
  default: [],
  defaultDescription: 'none',
  coerce: (given: string | string[]): string[] => [given].flat(),
} as const;

export const SET_OPTION = { ...REPEATABLE, alias: 's', describe: 'setting=value' } as const;
export const JSON_OPTION = { type: 'boolean', describe: 'Print JSON' } as const;
export const CALLBACK_OPTION = { ...ONE_VALUE, describe: 'Only the pages that this callback got' } as const;
export const MATCH_OPTION = { ...ONE_VALUE, describe: 'Only the pages whose URL holds this text' } as const;
export const SPIDER_POSITIONAL = {
  type: 'string',
  demandOption: true,
  describe: "A spider's name, or its file",
} as const;

export function pairsOf(flag: string, assignments: readonly string[]): Record<string, string> {
  const pairs = assignments.map((assignment) => {
    const equals = assignment.indexOf('=');
    if (equals < 1) throw new UsageError(`${flag} takes name=value, and got "${assignment}".`);
    return [assignment.slice(0, equals), assignment.slice(equals + 1)] as const;
  });
  return Object.fromEntries(pairs);
}

export function wholeNumberIn(what: string, written: string | undefined): number | undefined {
  if (written === undefined) return undefined;
  if (/^\d{1,15}$/.test(written)) return Number(written);
  throw new UsageError(`${what} must be a whole number, not "${written}".`);
}

export function renderOf({ render, waitFor }: { render?: boolean; waitFor?: string }): Render | undefined {
  return waitFor === undefined ? render : { waitFor };
}

export interface RunArguments extends StoreArguments {
  readonly run: number[];
}

function runNumbers(given: string | string[]): number[] {
  return [given].flat().flatMap((list) =>
    list.split(',').map((id) => {
      if (/^\d+$/.test(id.trim())) return Number(id);
      throw new UsageError(`--run takes the number of a run, as weir runs lists it, not "${id}".`);
    }),
  );
}

export function storeArguments(yargs: Argv, spider: string = 'Only the runs of this spider'): Argv<StoreArguments> {
  return yargs.option('spider', { ...ONE_VALUE, describe: spider }).option('set', SET_OPTION);
}

export function runArguments(yargs: Argv): Argv<RunArguments> {
  return storeArguments(yargs).option('run', { ...REPEATABLE, coerce: runNumbers, describe: 'Only this run' });
}

export interface StoreArguments {
  readonly spider: string | undefined;
  readonly set: string[];
}
