/** A spider's `this.log` and `this.stats`. Whatever runs the spider decides where their lines and counts go. */
import { format } from 'node:util';
import { describe } from '../../document/page/arguments.js';
import { isSecretArgument, MASK, maskSecrets } from '../../util/masking.js';
import { printable } from '../../util/printable.js';
import { isSecretName } from '../../util/secret-names.js';
import { type LogRecord, type LogLevel, logLine } from '../model/log.js';

/** Each method takes what `console.log` takes. Called by itself, it is `info`. */
export interface Log {
  (...parts: unknown[]): void;
  readonly debug: (...parts: unknown[]) => void;
  readonly info: (...parts: unknown[]) => void;
  readonly warn: (...parts: unknown[]) => void;
  readonly error: (...parts: unknown[]) => void;
}

export interface SpiderStats {
  /** Adds to one of the run's counters. */
  readonly inc: (name: string, amount?: number) => void;
}

/** @internal */
export interface Recorder {
  shows(level: LogLevel): boolean;
  log(entry: LogRecord): void;
  count(name: string, amount: number): void;
}

interface Recorded {
  readonly args: Readonly<Record<string, string | undefined>>;
  readonly [RECORDER]?: Recorder;
}

/** @internal Registered, since a spider may extend another copy of weir. */
export const RECORDER: unique symbol = Symbol.for('weir.recorder');

/** Outside a run, as in a test of one callback. */
const TO_CONSOLE: Recorder = {
  shows: (level) => level !== 'debug',
  log: (entry) => console.error(printable(logLine(entry))),
  count() {},
};

/** A shorter `-a` value would mask parts of ordinary words and numbers. */
const SHORTEST_MASKED_VALUE = 4;
/** A field with a text, as JSON and `console.log` write it. */
const TEXT_FIELD = /(?<![\w-])([\w-]{1,100})(['"]?(?:: ?| => ))(['"`])(?:\\.|(?!\3)[^\\\n])*\3/g;

function maskMessage(message: string, { args }: Recorded): string {
  let masked = message;
  for (const [name, value = ''] of Object.entries(args))
    if (value.length >= SHORTEST_MASKED_VALUE && isSecretArgument(name, value)) masked = masked.replaceAll(value, MASK);
  return maskSecrets(masked).replaceAll(TEXT_FIELD, (field: string, name: string, colon: string, quote: string) =>
    isSecretName(name) ? `${name}${colon}${quote}${MASK}${quote}` : field,
  );
}

function createLog(spider: Recorded): Log {
  const at =
    (level: LogLevel) =>
    (...parts: unknown[]): void => {
      const recorder = spider[RECORDER] ?? TO_CONSOLE;
      if (recorder.shows(level)) recorder.log({ level, message: maskMessage(format(...parts), spider) });
    };
  return Object.assign(at('info'), { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') });
}

function createStats(spider: Recorded): SpiderStats {
  return {
    inc(name: unknown, amount: unknown = 1): void {
      if (typeof name !== 'number' && (typeof name !== 'string' || name === ''))
        throw new TypeError(`stats.inc() takes the name of a counter, not ${describe(name)}.`);
      if (typeof amount !== 'number' || !Number.isFinite(amount) || amount < 0)
        throw new TypeError(`stats.inc() adds a number, 0 or more, not ${describe(amount)}.`);
      spider[RECORDER]?.count(`${name}`, amount);
    },
  };
}

/** Code that takes weir's member for its own object, as `this.stats ??= {}` does, must fail and say why. */
function readOnly(name: string, member: object): object {
  return new Proxy(Object.freeze(member), {
    set(_, field): never {
      throw new TypeError(
        `Can't set this.${name}.${String(field)}, since this.${name} is weir's. ` +
          `For one of your own, declare it in the class, as in ${name} = {}.`,
      );
    },
  });
}

/** @internal Both give way to a spider's own member of that name, however it is set. */
export function addLogAndStats(prototype: object): void {
  for (const [name, create] of Object.entries({ log: createLog, stats: createStats })) {
    const made = new WeakMap<object, unknown>();
    Object.defineProperty(prototype, name, {
      configurable: true,
      get(this: Recorded): unknown {
        if (!made.has(this)) made.set(this, readOnly(name, create(this)));
        return made.get(this);
      },
      set(this: object, value: unknown): void {
        Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
      },
    });
  }
}
