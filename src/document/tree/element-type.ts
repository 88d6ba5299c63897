import { KNOWN_NAMES, type Name } from './known-names.js';
import { Namespace, TypeBits } from './layout.js';

/** A name and a namespace in one integer, so that one comparison tests both. */
export type ElementType = number;

export const KNOWN_TYPE_COUNT: number = KNOWN_NAMES.length << TypeBits.NameShift;

export function elementType(name: Name, namespace: Namespace): ElementType {
  return (name << TypeBits.NameShift) | namespace;
}

export function htmlType(name: Name): ElementType {
  return name << TypeBits.NameShift;
}

export function nameOfType(type: ElementType): Name {
  return type >> TypeBits.NameShift;
}

export function namespaceOfType(type: ElementType): Namespace {
  return type & TypeBits.NamespaceMask;
}

/** A fixed set of known element types. */
export class TypeSet {
  private readonly flags: Uint8Array = new Uint8Array(KNOWN_TYPE_COUNT);

  private constructor(readonly types: readonly ElementType[]) {
    for (const type of types) this.flags[type] = 1;
  }

  static of(names: readonly Name[], namespace: Namespace = Namespace.Html): TypeSet {
    return new TypeSet(names.map((name) => elementType(name, namespace)));
  }

  with(other: TypeSet): TypeSet {
    return new TypeSet([...this.types, ...other.types]);
  }

  without(other: TypeSet): TypeSet {
    return new TypeSet(this.types.filter((type) => !other.has(type)));
  }

  has(type: ElementType): boolean {
    return type < KNOWN_TYPE_COUNT && this.flags[type] === 1;
  }
}

export type NameRow<Value> = readonly [names: TypeSet | readonly Name[], value: Value];

/** A table by the id of each known name. A later row overrides an earlier one. */
export function byName<Value>(rows: readonly NameRow<Value>[], fallback: Value): Value[] {
  const table = KNOWN_NAMES.map(() => fallback);
  for (const [names, value] of rows) {
    for (const name of names instanceof TypeSet ? names.types.map(nameOfType) : names) table[name] = value;
  }
  return table;
}
