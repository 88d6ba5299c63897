import type { Argv } from 'yargs';
import { UsageError } from '../../util/errors.js';
import type { StoreArguments } from '../open-store.js';
import { ONE_VALUE, REPEATABLE, SET_OPTION } from '../options.js';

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
