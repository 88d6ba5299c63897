import { WeirError } from '../../../util/errors.js';

const SHORTEST_CHECKED_NAME = 4;

/** Whether one letter was added, dropped, changed, or swapped with the next. */
function isOneSlipFrom(typed: string, real: string): boolean {
  let at = 0;
  while (at < typed.length && typed[at] === real[at]) at++;
  const restMatches = (inTyped: number, inReal: number): boolean =>
    typed.slice(at + inTyped) === real.slice(at + inReal);
  const isSwap = typed[at] === real[at + 1] && typed[at + 1] === real[at] && restMatches(2, 2);
  return isSwap || restMatches(1, 1) || restMatches(1, 0) || restMatches(0, 1);
}

function isMisspelling(given: string, name: string): boolean {
  const [typed, real] = [given, name].map((text) => text.toLowerCase().replaceAll(/[^\p{L}\d]/gu, ''));
  if (typed === real) return true;
  // "line3" is a further field beside "line2".
  const differsInNumber = typed.replaceAll(/\d/g, '') === real.replaceAll(/\d/g, '');
  return Math.min(typed.length, real.length) >= SHORTEST_CHECKED_NAME && !differsInNumber && isOneSlipFrom(typed, real);
}

/** Scripts add fields, so a new name is welcome, unless it is nearly that of a field that was given no value. */
export function checkSpelling(given: ReadonlySet<string>, names: ReadonlySet<string>): void {
  const unfilled = [...names].filter((name) => !given.has(name));
  for (const name of given) {
    const meant = names.has(name) ? undefined : unfilled.find((other) => isMisspelling(name, other));
    if (meant === undefined) continue;
    throw new WeirError(
      `The form has no field "${name}". Did you mean ${JSON.stringify(meant)}? ` +
        `To send it as it is, give form() the option { checkNames: false }.`,
    );
  }
}
