/** Nuxt 3 and 4 flatten their payload with devalue, and wrap parts of it in Vue's types. */
import { createRequire } from 'node:module';
import type * as Devalue from 'devalue';
import { parseOrNot } from '../../../util/json.js';
import { type Holder, isHolder, put } from './plain-data.js';

type Reviver = (value: unknown) => unknown;

const BUILT_IN =
  /^(?:Date|Set|Map|RegExp|Object|BigInt|null|URL|URLSearchParams|Temporal\.\w+|\w+Array|ArrayBuffer|DataView)$/;

/** Values that JSON has no form for become those that it has. */
const PLAIN_OPERATIONS = {
  fromISOString: (iso: string) => iso,
  fromStringValue: (_type: string, text: string) => text,
  fromRegExpInfo: (source: string, flags = '') => `/${source}/${flags}`,
  box: (value: unknown) => value,
  createNullPrototypeObject: () => ({}),
  createSet: () => [],
  addValue: (set: unknown[], value: unknown) => void set.push(value),
  createMap: () => ({}),
};

/** An empty ref holds its value as JSON, or `_` for none. */
const emptyRef: Reviver = (text) => (typeof text === 'string' ? (text === '0n' ? 0n : parseOrNot(text)) : text);

let devalue: typeof Devalue | undefined;

/** `undefined` if the payload can't be read. */
export function readNuxtPayload(flat: unknown): unknown {
  if (!Array.isArray(flat)) return flat;
  const revivers: Record<string, Reviver> = {};
  for (const value of flat as unknown[]) {
    // devalue would refuse the whole payload for this key.
    if (isHolder(value)) delete value['__proto__'];
    const type: unknown = Array.isArray(value) ? value[0] : undefined;
    if (typeof type === 'string' && !BUILT_IN.test(type))
      put(revivers, type, /^Empty\w*Ref$/.test(type) ? emptyRef : (inner: unknown) => inner);
  }
  devalue ??= createRequire(import.meta.url)('devalue') as typeof Devalue;
  // A Map's key that is an object has no name, and is numbered.
  let unnamed = 0;
  const addEntry = (map: Holder, key: unknown, value: unknown): void =>
    put(map, isHolder(key) ? `#${unnamed++}` : String(key), value);
  try {
    return devalue.unflatten(flat, revivers, { operations: { ...PLAIN_OPERATIONS, addEntry } }) as unknown;
  } catch {
    return undefined;
  }
}
