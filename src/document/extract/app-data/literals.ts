/** Gives the value of an expression that is data, and `UNKNOWN` for any other. Nothing is run. */
import type * as Acorn from 'acorn';
import { assign, BUILT_INS, MAX_HOLES, UNKNOWN } from './built-ins.js';
import { type Holder, isHolder, put } from './plain-data.js';

export type ScriptExpression =
  Acorn.Expression | Acorn.Super | Acorn.PrivateIdentifier | Acorn.SpreadElement | Acorn.Pattern;

const CONSTANTS: ReadonlyMap<string, unknown> = new Map([
  ['undefined', undefined],
  ['NaN', Number.NaN],
  ['Infinity', Infinity],
]);
const FREE_STEPS = 100;
const INTEGER = /^(?:[1-9][\d_]{0,1000}|0x[\da-f_]{1,1000})$/i;

function literalOf({ value, raw = '', regex }: Acorn.Literal): unknown {
  if (regex !== undefined) return UNKNOWN;
  const isRounded = typeof value === 'number' && !Number.isSafeInteger(value) && INTEGER.test(raw);
  return isRounded ? BigInt(raw.replaceAll('_', '')) : value;
}

function unary(operator: string, value: unknown): unknown {
  if (operator === 'void') return undefined;
  if (operator === '!' && value !== UNKNOWN) return !value;
  if (operator === '-' && (typeof value === 'number' || typeof value === 'bigint')) return -value;
  return operator === '+' && typeof value === 'number' ? value : UNKNOWN;
}

function isText(value: unknown): value is string | number | bigint | boolean {
  return (
    typeof value === 'string' || typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean'
  );
}

export abstract class LiteralReader {
  private readonly keyCounts: Map<Holder, number> = new Map();

  /** Names let a short script repeat a large value, so all such work is counted. */
  constructor(private stepsLeft: number) {}

  protected abstract named(name: string): unknown;
  /** Reads what has an effect: an assignment, or a call of anything but a built-in function. */
  protected abstract effect(node: ScriptExpression): unknown;
  /** `a.b`, of `window.a.b` or `a['b']`. */
  protected abstract pathOf(node: ScriptExpression): string[] | undefined;

  protected value(node: ScriptExpression): unknown {
    switch (node.type) {
      case 'Literal':
        return literalOf(node);
      case 'Identifier':
        return CONSTANTS.has(node.name) ? CONSTANTS.get(node.name) : this.named(node.name);
      case 'ObjectExpression':
        return this.object(node);
      case 'ArrayExpression':
        return this.array(node);
      case 'TemplateLiteral':
        return this.joined(
          node.quasis.flatMap(({ value }, at) => [
            value.cooked,
            at < node.expressions.length ? this.value(node.expressions[at]) : '',
          ]),
        );
      case 'UnaryExpression':
        return unary(node.operator, this.value(node.argument));
      case 'BinaryExpression':
        return this.sum(node);
      case 'SequenceExpression':
        return node.expressions.map((one) => this.value(one)).at(-1);
      case 'ChainExpression':
        return this.value(node.expression);
      case 'MemberExpression':
        return this.member(this.value(node.object), this.keyOf(node.property, node.computed));
      case 'CallExpression':
      case 'NewExpression':
        return this.call(node);
      default:
        return this.effect(node);
    }
  }

  protected keyOf(key: ScriptExpression, isComputed: boolean): string | undefined {
    const value = key.type === 'Identifier' && !isComputed ? key.name : this.value(key);
    return isText(value) ? String(value) : undefined;
  }

  protected member(holder: unknown, key: string | undefined): unknown {
    return isHolder(holder) && key !== undefined && Object.hasOwn(holder, key) ? holder[key] : UNKNOWN;
  }

  protected members(nodes: readonly (ScriptExpression | null)[]): unknown[] {
    const members: unknown[] = [];
    for (const node of nodes) {
      const value = node === null ? null : this.value(node.type === 'SpreadElement' ? node.argument : node);
      if (node?.type !== 'SpreadElement' || !Array.isArray(value))
        members.push(node?.type === 'SpreadElement' ? UNKNOWN : value);
      else for (const member of this.counted(value) as unknown[]) members.push(member);
    }
    return members;
  }

  private counted(value: unknown): unknown {
    if (typeof value === 'string' || Array.isArray(value)) this.spend(value.length);
    else if (isHolder(value)) {
      // To count an object's keys is work too, so its last count is tried first.
      this.spend(this.keyCounts.get(value) ?? 0);
      const count = Object.keys(value).length;
      this.keyCounts.set(value, count);
      this.spend(count);
    }
    return value;
  }

  /** Small values stay readable after a large one has used the steps up. */
  private spend(steps: number): void {
    if (steps <= FREE_STEPS) return;
    this.stepsLeft -= steps;
    if (this.stepsLeft < 0) throw new RangeError('The script repeats too much of its data.');
  }

  private array({ elements }: Acorn.ArrayExpression): unknown {
    const members = this.members(elements);
    // With nothing but an unknown spread, not even its length is known.
    const isUnknown = members.includes(UNKNOWN) && elements.every((element) => element?.type === 'SpreadElement');
    return isUnknown ? UNKNOWN : members.map((member) => (member === UNKNOWN ? null : member));
  }

  private object({ properties }: Acorn.ObjectExpression): Holder {
    const object: Holder = {};
    for (const property of properties) {
      if (property.type === 'SpreadElement') {
        assign(object, this.counted(this.value(property.argument)));
        continue;
      }
      const key = this.keyOf(property.key, property.computed);
      const value = this.value(property.value);
      if (key !== undefined && value !== UNKNOWN) put(object, key, value);
    }
    return object;
  }

  private joined(parts: readonly unknown[]): unknown {
    return parts.every(isText) ? parts.map((part) => this.counted(String(part))).join('') : UNKNOWN;
  }

  /** Only of strings. A long one leans left, too deep to recurse into. */
  private sum(node: Acorn.BinaryExpression): unknown {
    const terms: ScriptExpression[] = [];
    let left: ScriptExpression = node;
    for (; left.type === 'BinaryExpression'; left = left.left) {
      if (left.operator !== '+') return UNKNOWN;
      terms.push(left.right);
    }
    const parts = [left, ...terms.toReversed()].map((term) => this.value(term));
    return typeof parts[0] === 'string' || typeof parts[1] === 'string' ? this.joined(parts) : UNKNOWN;
  }

  private call(node: Acorn.CallExpression | Acorn.NewExpression): unknown {
    const name = this.pathOf(node.callee)?.join('.') ?? '';
    const builtIn = BUILT_INS.get(name);
    if (builtIn === undefined) return this.effect(node);
    const values = this.members(node.arguments);
    for (const value of name === 'Object.assign' ? values.slice(1) : values) this.counted(value);
    if (name === 'Array' && typeof values[0] === 'number') this.spend(Math.min(values[0], MAX_HOLES) || 0);
    try {
      return builtIn(values[0], values);
    } catch {
      return UNKNOWN;
    }
  }
}
