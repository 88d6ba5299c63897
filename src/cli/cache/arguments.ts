import type { Argv } from 'yargs';
import { UsageError } from '../../model/errors.js';

export interface StoreArguments {
  readonly spider: string | undefined;
  readonly set: string[];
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

const REPEATABLE = { type: 'string', nargs: 1, default: [], defaultDescription: 'none' } as const;

export const JSON_OPTION = { type: 'boolean', describe: 'Print JSON' } as const;

export function storeArguments(yargs: Argv, spider: string = 'Only the runs of this spider'): Argv<StoreArguments> {
  const coerce = (given: string | string[]): string[] => [given].flat();
  return yargs
    .option('spider', { type: 'string', nargs: 1, describe: spider })
    .option('set', { ...REPEATABLE, alias: 's', coerce, describe: 'setting=value' });
}

export function runArguments(yargs: Argv): Argv<RunArguments> {
  return storeArguments(yargs).option('run', { ...REPEATABLE, coerce: runNumbers, describe: 'Only this run' });
}
