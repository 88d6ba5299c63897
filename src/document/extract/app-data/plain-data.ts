/** Builds values from a page's names and references, so that they are safe to keep and to write as JSON. */
export type Holder = Record<string, unknown>;

/** References can make a value that is small in memory and vast as JSON. It may have this many characters. */
const MAX_SIZE = 200_000_000;
const SIZE_OF_MEMBER = 8;

export function isHolder(value: unknown): value is Holder {
  return typeof value === 'object' && value !== null;
}

/** Unlike `=`, this makes `__proto__` a key like any other. */
export function put(holder: object, key: string, value: unknown): void {
  if (key !== '__proto__') (holder as Holder)[key] = value;
  else Object.defineProperty(holder, key, { value, enumerable: true, writable: true, configurable: true });
}

interface Open {
  readonly holder: Holder;
  readonly keys: string[];
  size: number;
}

/** Remembers what it has measured, since values share their parts. */
export class CycleCutter {
  /** `undefined` while the holder is open. */
  private readonly sizes: Map<Holder, number | undefined> = new Map();

  /** Puts `null` wherever a value holds itself, and gives whether the rest is small enough to keep. */
  settle(value: unknown): boolean {
    if (!isHolder(value)) return true;
    const { sizes } = this;
    const open = sizes.has(value) ? [] : [this.open(value)];
    for (let top = open.at(-1); top !== undefined; top = open.at(-1)) {
      const key = top.keys.pop();
      if (key === undefined) {
        sizes.set(top.holder, top.size);
        open.pop();
        if (open.length > 0) open[open.length - 1].size += top.size;
        continue;
      }
      const member = top.holder[key];
      top.size += key.length + (typeof member === 'string' ? member.length : 0);
      if (!isHolder(member)) continue;
      if (!sizes.has(member)) open.push(this.open(member));
      else if (sizes.get(member) === undefined) put(top.holder, key, null);
      else top.size += sizes.get(member) ?? 0;
    }
    return (sizes.get(value) ?? 0) <= MAX_SIZE;
  }

  private open(holder: Holder): Open {
    this.sizes.set(holder, undefined);
    const keys = Object.keys(holder).toReversed();
    return { holder, keys, size: SIZE_OF_MEMBER * (Array.isArray(holder) ? holder.length : keys.length) };
  }
}
