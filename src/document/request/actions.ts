/** What a browser does on a page before it is taken. */
import { inspect } from 'node:util';
import { UsageError } from '../../util/errors.js';
import { didYouMean } from '../../util/nearest.js';

export type BrowserAction =
  /** With `times`, it ends early once the element is gone or nothing changes. An `optional` element may be missing. */
  | { readonly click: string; readonly times?: number; readonly optional?: boolean }
  /** `'end'`: again and again, until the page stops growing. A field's literal is widened, so the type is `string`. */
  | { readonly scroll: string; readonly times?: number }
  /** Types into a field, or chooses an option of a `<select>` by its value or its text. */
  | { readonly fill: string; readonly value: string }
  /** A key, such as `Enter` or `Control+a`. */
  | { readonly press: string }
  | { readonly waitFor: string };

interface FieldRule {
  /** Completes "must be ...". */
  readonly expected: string;
  readonly accepts: (value: unknown) => boolean;
}

const MAX_TIMES = 10_000;
const KEYS = 'Enter Tab Escape Space Backspace Delete Home End PageUp PageDown ArrowUp ArrowDown ArrowLeft ArrowRight';
const KEY = new RegExp(`^(?:(?:Control|Shift|Alt|Meta)\\+)*(?:[!-~]|${KEYS.replaceAll(' ', '|')})$`);

const SELECTOR: FieldRule = {
  expected: 'a CSS selector',
  accepts: (value) => typeof value === 'string' && value.trim() !== '',
};
const TIMES: FieldRule = {
  expected: `a whole number from 1 to ${MAX_TIMES}`,
  accepts: (value) =>
    value === undefined || (Number.isInteger(value) && Number(value) >= 1 && Number(value) <= MAX_TIMES),
};

/** Each action's fields, in the order in which they are stored. */
const FIELDS: Readonly<Record<string, Readonly<Record<string, FieldRule>>>> = {
  click: {
    click: SELECTOR,
    times: TIMES,
    optional: { expected: 'true or false', accepts: (value) => value === undefined || typeof value === 'boolean' },
  },
  scroll: { scroll: { expected: "'end'", accepts: (value) => value === 'end' }, times: TIMES },
  fill: { fill: SELECTOR, value: { expected: 'a string', accepts: (value) => typeof value === 'string' } },
  press: {
    press: {
      expected: `a character or one of ${KEYS.replaceAll(' ', ', ')}, perhaps after Control+, Shift+, Alt+ or Meta+`,
      accepts: (value) => typeof value === 'string' && KEY.test(value),
    },
  },
  waitFor: { waitFor: SELECTOR },
};
const KINDS = Object.keys(FIELDS);

function readAction(given: unknown, index: number): BrowserAction {
  const where = `render.actions[${index}]`;
  if (typeof given !== 'object' || given === null || Array.isArray(given))
    throw new UsageError(
      `${where} must be plain data, such as { click: 'button' }, not ${inspect(given, { depth: -1 })}.`,
    );
  const names = Object.keys(given);
  const kinds = names.filter((name) => KINDS.includes(name));
  if (kinds.length > 1)
    throw new UsageError(`${where} has both ${kinds[0]} and ${kinds[1]}. Give each action an object of its own.`);
  if (kinds.length === 0) {
    const found =
      names.length === 0 ? 'is empty.' : `has the unknown action "${names[0]}".${didYouMean(names[0], KINDS)}`;
    throw new UsageError(`${where} ${found} The actions are ${KINDS.join(', ')}.`);
  }
  const rules = FIELDS[kinds[0]];
  const known = Object.keys(rules);
  const stray = names.find((name) => !known.includes(name));
  if (stray !== undefined)
    throw new UsageError(`${where} has no option "${stray}".${didYouMean(stray, known)} It takes ${known.join(', ')}.`);
  const action: Record<string, unknown> = {};
  for (const [name, { expected, accepts }] of Object.entries(rules)) {
    const value: unknown = Reflect.get(given, name);
    if (!accepts(value)) throw new UsageError(`${where}.${name} must be ${expected}, not ${inspect(value)}.`);
    if (value !== undefined) action[name] = value;
  }
  return action as BrowserAction;
}

/** Gives a copy with its fields in one order, since it is part of a request's identity. */
export function readActions(given: unknown): BrowserAction[] {
  if (Array.isArray(given)) return Array.from(given, readAction);
  throw new UsageError("render.actions must be a list, such as [{ click: 'button.more', times: 20 }].");
}

export function findSelector(action: BrowserAction): string | undefined {
  if ('click' in action) return action.click;
  return 'fill' in action ? action.fill : 'waitFor' in action ? action.waitFor : undefined;
}
