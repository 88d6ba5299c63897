import { getSystemErrorMap } from 'node:util';
import { NotText } from '../../document/encoding/text-file.js';
import { messageOf, WeirError } from '../../util/errors.js';
import { AppendError } from './exporters/exporter.js';

/** A system error's own message names the call and the draft's path, which mean nothing to the user. */
export function reasonOf(error: unknown): string {
  const system = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0);
  return system === undefined ? messageOf(error) : `${system[1]} (${system[0]})`;
}

/** Words any fault of an output as a sentence about the file that the user named. */
export function cannotWrite(label: string, error: unknown): WeirError {
  if (error instanceof WeirError) return error;
  if (error instanceof AppendError || error instanceof NotText)
    return new WeirError(
      `Can't append to ${label}: ${error.message} You can name another file, or replace it with -O.`,
    );
  return new WeirError(`Can't write to ${label}: ${reasonOf(error)}.`, { cause: error });
}
