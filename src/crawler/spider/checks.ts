/** What a spider may declare in `checks`. */
import { isRecord, type Kind, optionChecker } from '../../document/page/arguments.js';

/** What a run that comes to its end must meet, or fail. For a built-in check, `false` turns it off. */
export interface Checks {
  readonly minItems?: number;
  /** By field, the least share of items that have a value in it, from 0 to 1. `offer.price` names a nested field. */
  readonly minFill?: Readonly<Record<string, number>>;
  /** The greatest share of items that the schema may refuse, from 0 to 1. */
  readonly maxInvalid?: number;
  /** The least number of items, as a share of the baseline's. The default is 0.5. */
  readonly minBaselineItems?: number | boolean;
  /** The least share of items with a value in a field that 90% of the baseline's had. The default is 0.1. */
  readonly minBaselineFill?: number | boolean;
  /** The greatest share of the baseline's pages that may fail, 404 and 410 aside. The default is 0.1. */
  readonly maxBaselineFailures?: number | boolean;
  /** The greatest share of requests that may fail. The default is 0.5. */
  readonly maxFailures?: number | boolean;
  /** The greatest share of requests that may be redirected to one page. The default is 0.5. */
  readonly maxSameRedirect?: number | boolean;
  /** How many pages a reparse may need that its crawl has not stored. The default is 0. */
  readonly maxMissing?: number | boolean;
}

const BUILT_IN = {
  minBaselineItems: { usual: 0.5, off: 0 },
  minBaselineFill: { usual: 0.1, off: 0 },
  maxBaselineFailures: { usual: 0.1, off: Infinity },
  maxFailures: { usual: 0.5, off: Infinity },
  maxSameRedirect: { usual: 0.5, off: Infinity },
  maxMissing: { usual: 0, off: Infinity },
} as const;

export type Thresholds = Readonly<Record<keyof typeof BUILT_IN, number>>;

/** A check that is off has a threshold that no run can cross. */
export function thresholdsOf(checks: Checks | boolean = true): Thresholds {
  const entries = Object.entries(BUILT_IN).map(([name, { usual, off }]) => {
    const given = (typeof checks === 'boolean' ? checks : checks[name as keyof Thresholds]) ?? true;
    return [name, typeof given === 'number' ? given : given ? usual : off];
  });
  return Object.fromEntries(entries) as Thresholds;
}

export function hasChecks(checks: Checks | boolean = true): boolean {
  if (typeof checks === 'boolean') return checks;
  const isOff = (name: string): boolean => checks[name as keyof Thresholds] === false;
  return !Object.keys({ ...BUILT_IN, ...checks }).every(isOff);
}

function isShare(value: unknown): boolean {
  return typeof value === 'number' && value >= 0 && value <= 1;
}

const SHARE: Kind = { expected: 'a share from 0 to 1', accepts: isShare };
const WHOLE: Kind = { expected: 'a whole number', accepts: (n) => Number.isSafeInteger(n) && Number(n) >= 0 };

function orOff({ expected, accepts }: Kind): Kind {
  return { expected: `${expected}, or false`, accepts: (value) => typeof value === 'boolean' || accepts(value) };
}

export const validateChecks: (checks: Checks) => void = optionChecker<Checks>('checks', {
  minItems: WHOLE,
  minFill: {
    expected: 'a share from 0 to 1 for each field, such as { price: 0.95 }',
    accepts: (value) => isRecord(value) && Object.values(value).every(isShare),
  },
  maxInvalid: SHARE,
  minBaselineItems: orOff(SHARE),
  minBaselineFill: orOff(SHARE),
  maxBaselineFailures: orOff(SHARE),
  maxFailures: orOff(SHARE),
  maxSameRedirect: orOff(SHARE),
  maxMissing: orOff(WHOLE),
});
