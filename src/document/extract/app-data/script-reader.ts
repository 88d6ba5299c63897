/** Follows a page's assignments in order, to learn what data its scripts leave under which names. */
import type * as Acorn from 'acorn';
import { parseOrNot } from '../../../util/json.js';
import { UNKNOWN } from './built-ins.js';
import { type ScriptExpression, LiteralReader } from './literals.js';
import { type Holder, isHolder, put } from './plain-data.js';
import { parseStatements, type Statement } from './statements.js';

type FunctionNode = Acorn.FunctionExpression | Acorn.ArrowFunctionExpression;

const GLOBAL_NAMES: ReadonlySet<string> = new Set(['window', 'self', 'globalThis']);
/** A script that is one assignment or one `push()`. If its value is JSON, it needs no JavaScript parser. */
const ONE_ASSIGNMENT = /^\s*(?:var |let |const |(?:window|self)\.)([\w$]+)(?: ?= ?(?=[{[])|(\.push\())/;
/** Minifiers give these names to everything. */
const SHORT_NAME = /^[\w$]{1,2}$/;
const MAX_PATH = 20;
const MAX_GAP = 10_000;

function isFunction(node: ScriptExpression): node is FunctionNode {
  return node.type === 'FunctionExpression' || node.type === 'ArrowFunctionExpression';
}

/** Even the first key of a large object takes long to get, and a script may name one many times. */
const filled: WeakSet<Holder> = new WeakSet();

function hasData(value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0;
  if (isHolder(value) && !filled.has(value) && Object.keys(value).length > 0) filled.add(value);
  return isHolder(value) && filled.has(value);
}

export class ScriptReader extends LiteralReader {
  readonly globals: Holder = {};
  /** Data from inside functions and conditions, by name, with `UNKNOWN` where two differ. A global outranks it. */
  readonly others: Map<string, unknown> = new Map();
  /** The variables of the functions that are being read, innermost last. */
  private readonly scopes: Map<string, unknown>[] = [];
  /** Whether the code that is being read is sure to run. */
  private isCertain: boolean = true;

  read(source: string): void {
    if (!this.readAsJson(source)) for (const statement of parseStatements(source)) this.readSafely(statement);
  }

  protected named(name: string): unknown {
    const scope = this.scopeOf(name);
    if (scope !== undefined) return scope.get(name);
    return GLOBAL_NAMES.has(name) ? this.globals : this.member(this.globals, name);
  }

  protected pathOf(node: ScriptExpression): string[] | undefined {
    const path: string[] = [];
    let inner = node;
    for (; inner.type === 'MemberExpression' && path.length < MAX_PATH; inner = inner.object) {
      const isPlain = !inner.computed || inner.property.type === 'Literal' || inner.property.type === 'Identifier';
      const key = isPlain ? this.keyOf(inner.property, inner.computed) : undefined;
      if (key === undefined) return undefined;
      path.unshift(key);
    }
    if (inner.type !== 'Identifier') return undefined;
    const isGlobal = path.length > 0 && this.named(inner.name) === this.globals && this.scopeOf(path[0]) === undefined;
    return isGlobal ? path : [inner.name, ...path];
  }

  protected effect(node: ScriptExpression): unknown {
    if (node.type === 'AssignmentExpression') return this.assignment(node);
    if (node.type === 'CallExpression') return this.unknownCall(node);
    if (node.type === 'UpdateExpression') this.store(this.pathOf(node.argument), UNKNOWN);
    if (node.type === 'LogicalExpression') {
      const left = this.value(node.left);
      if (left === UNKNOWN) this.uncertainly(() => this.value(node.right));
      const isSettled =
        node.operator === '??' ? left !== null && left !== undefined : Boolean(left) === (node.operator === '||');
      return left === UNKNOWN || isSettled ? left : this.value(node.right);
    }
    return UNKNOWN;
  }

  private readAsJson(source: string): boolean {
    const [start, name, push] = ONE_ASSIGNMENT.exec(source) ?? [];
    if (start === undefined) return false;
    const rest = source.slice(start.length).trimEnd();
    const json = rest.endsWith(';') ? rest.slice(0, -1) : rest;
    const value =
      push === undefined ? parseOrNot(json) : json.endsWith(')') ? parseOrNot(json.slice(0, -1)) : undefined;
    if (value === undefined) return false;
    if (push === undefined) this.store([name], value);
    else this.push([name], [value]);
    return true;
  }

  /** A statement that is too deep or too repetitive costs only itself. */
  private readSafely(statement: Statement): void {
    try {
      this.statement(statement);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.scopes.length = 0;
      this.isCertain = true;
    }
  }

  private statement(node: Statement | null | undefined): void {
    switch (node?.type) {
      case 'ExpressionStatement':
        this.value(node.expression);
        break;
      case 'VariableDeclaration':
        for (const { id, init } of node.declarations) if (id.type === 'Identifier') this.declare(id, init);
        break;
      case 'ExportNamedDeclaration':
        this.statement(node.declaration);
        break;
      case 'BlockStatement':
        for (const inner of node.body) this.statement(inner);
        break;
      case 'TryStatement':
        this.statement(node.block);
        break;
      case 'IfStatement':
        for (const branch of [node.consequent, node.alternate]) this.uncertainly(() => this.statement(branch));
        break;
      default:
    }
  }

  private declare(id: Acorn.Identifier, init: ScriptExpression | null | undefined): void {
    const value = init === null || init === undefined ? UNKNOWN : this.assignedValue([id.name], init);
    const scope = this.scopes.at(-1);
    if (scope !== undefined) {
      scope.set(id.name, value);
      this.offer(id.name, value);
    } else if (value !== UNKNOWN || (init !== null && init !== undefined)) this.store([id.name], value);
  }

  private assignment({ left, operator, right }: Acorn.AssignmentExpression): unknown {
    const path = this.pathOf(left);
    const isDefault = operator === '||=' || operator === '??=';
    const known = isDefault ? this.at(path) : UNKNOWN;
    if (known !== UNKNOWN && known) return known;
    const value = this.assignedValue(path, right);
    this.store(path, operator === '=' || isDefault ? value : UNKNOWN);
    return operator === '=' || isDefault ? value : UNKNOWN;
  }

  /** In `a = a || {}`, an `a` that no script here has set counts as missing. */
  private assignedValue(path: readonly string[] | undefined, node: ScriptExpression): unknown {
    const isDefault = node.type === 'LogicalExpression' && node.operator !== '&&' && path !== undefined;
    const isMissing = isDefault && this.pathOf(node.left)?.join('.') === path.join('.') && this.at(path) === UNKNOWN;
    return this.value(isMissing ? node.right : node);
  }

  private at(path: readonly string[] | undefined): unknown {
    return path?.slice(1).reduce((holder, key) => this.member(holder, key), this.named(path[0])) ?? UNKNOWN;
  }

  private store(path: readonly string[] | undefined, value: unknown): void {
    if (path === undefined || path.includes('prototype')) return;
    const [name] = path;
    const scope = this.scopeOf(name);
    if (scope !== undefined && path.length === 1) return void scope.set(name, this.isCertain ? value : UNKNOWN);
    if (!this.isCertain && path.length === 1) return this.offer(name, value);
    if (!this.isCertain && (!hasData(value) || this.at(path) !== UNKNOWN)) return;
    const holder = this.holderFor(path, scope, isHolder(value));
    const key = path[path.length - 1];
    if (
      holder === undefined ||
      (Array.isArray(holder) && !(/^\d+$/.test(key) && Number(key) < holder.length + MAX_GAP))
    )
      return;
    if (value !== UNKNOWN && value !== this.globals) put(holder, key, value);
    // Data that code goes on to work with is still the page's data. A number or a string is just out of date.
    else if (!isHolder(this.member(holder, key))) delete holder[key];
  }

  /** What `App.page.state` is to be put in. A script from elsewhere may have made `App`, so data makes it anew. */
  private holderFor(
    path: readonly string[],
    scope: Map<string, unknown> | undefined,
    mayMake: boolean,
  ): Holder | undefined {
    let holder: unknown = scope === undefined ? this.globals : scope.get(path[0]);
    for (const key of path.slice(scope === undefined ? 0 : 1, -1)) {
      if (mayMake && isHolder(holder) && !Array.isArray(holder) && !Object.hasOwn(holder, key)) put(holder, key, {});
      holder = this.member(holder, key);
    }
    return isHolder(holder) ? holder : undefined;
  }

  private offer(name: string, value: unknown): void {
    if (hasData(value) && value !== this.globals && !SHORT_NAME.test(name))
      this.others.set(name, this.others.has(name) && this.others.get(name) !== value ? UNKNOWN : value);
  }

  private push(path: readonly string[] | undefined, values: readonly unknown[]): void {
    if (!this.isCertain) return;
    if (this.at(path) === UNKNOWN && values.some(hasData)) this.store(path, []);
    const list = this.at(path);
    if (Array.isArray(list)) for (const value of values) if (value !== UNKNOWN) list.push(value);
  }

  private unknownCall({ callee, arguments: given }: Acorn.CallExpression): unknown {
    if (isFunction(callee)) return this.readFunction(callee, this.members(given));
    const method =
      callee.type === 'MemberExpression' && !callee.computed ? this.keyOf(callee.property, false) : undefined;
    const object = callee.type === 'MemberExpression' ? callee.object : callee;
    if (method === 'call' && isFunction(object)) return this.readFunction(object, this.members(given.slice(1)));
    const path = this.pathOf(object.type === 'AssignmentExpression' ? object.left : object);
    if (object.type === 'AssignmentExpression' || object.type === 'CallExpression') this.value(object);
    if (method === 'push') this.push(path, this.members(given));
    // A callback, such as one for DOMContentLoaded.
    else for (const one of given) if (isFunction(one)) this.uncertainly(() => this.readFunction(one, undefined));
    return UNKNOWN;
  }

  /** Nuxt 2 passes each value that repeats as an argument of a function that only returns the data. */
  private readFunction({ params, body }: FunctionNode, values: readonly unknown[] | undefined): unknown {
    const scope = new Map<string, unknown>();
    for (const [at, one] of params.entries())
      if (one.type === 'Identifier') scope.set(one.name, values === undefined ? UNKNOWN : values[at]);
    this.scopes.push(scope);
    let result = body.type === 'BlockStatement' ? UNKNOWN : this.value(body);
    let isStraight = true;
    for (const statement of body.type === 'BlockStatement' ? body.body : []) {
      if (statement.type === 'ReturnStatement') {
        const value = statement.argument ? this.value(statement.argument) : UNKNOWN;
        if (isStraight) result = value;
        break;
      }
      isStraight &&=
        statement.type === 'ExpressionStatement' ||
        statement.type === 'VariableDeclaration' ||
        statement.type === 'EmptyStatement';
      this.statement(statement);
    }
    this.scopes.pop();
    return result;
  }

  private uncertainly(read: () => unknown): void {
    const { isCertain } = this;
    this.isCertain = false;
    read();
    this.isCertain = isCertain;
  }

  private scopeOf(name: string): Map<string, unknown> | undefined {
    return this.scopes.findLast((scope) => scope.has(name));
  }
}
