import { getSystemErrorMap } from 'node:util';
import { messageOf, WeirError } from '../model/errors.js';
import { Unfit } from './formats/format.js';

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Words any fault of an output as a sentence about the file that the user named. */
export function cannotWrite(label: string, error: unknown): WeirError {
  if (error instanceof WeirError) return error;
  if (error instanceof Unfit)
    return new WeirError(
      `Can't append to ${label}: ${error.message} You can name another file, or replace it with -O.`,
    );
  const system = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0);
  const reason = system === undefined ? messageOf(error) : `${system[1]} (${system[0]})`;
  return new WeirError(`Can't write to ${label}: ${reason}.`, { cause: error });
}
