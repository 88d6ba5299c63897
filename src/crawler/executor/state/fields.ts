/** The places where a spider can keep state. Only the inspector sees `#private` fields and a module's variables. */
import type { Runtime, Session } from 'node:inspector';
import type { Spider } from '../../spider/spider.js';
import type { SpiderFields } from './tracker.js';

/** Declarations that weir itself reads, or that hold streams and connections. */
const NOT_STATE: ReadonlySet<string> = new Set(['startUrls', 'sitemapUrls', 'sinks', 'settings', 'schema', 'args']);
const PRIVATE_FIELD = /#[\p{ID_Start}_$][\p{ID_Continue}$]*\s*[=;]/u;
const FINGERPRINT = "globalThis[Symbol.for('weir.exchange')]";

type Properties = Runtime.GetPropertiesReturnType & { privateProperties?: Runtime.PropertyDescriptor[] };

let session: Session | undefined;

/** A session on its own thread answers at once. */
function post<Result>(method: string, params: object): Result {
  if (session === undefined) (session = new (process.getBuiltinModule('node:inspector').Session)()).connect();
  let answer: unknown;
  session.post(method, params, (_error, result) => (answer = result));
  return answer as Result;
}

/** Lends `shared` to the inspector's expressions, as `FINGERPRINT`. */
function sharing<Result>(shared: object, action: () => Result): Result {
  Reflect.set(globalThis, Symbol.for('weir.exchange'), shared);
  try {
    return action();
  } finally {
    Reflect.deleteProperty(globalThis, Symbol.for('weir.exchange'));
  }
}

function propertiesOf(objectId: string | undefined): Properties {
  return post('Runtime.getProperties', { objectId, ownProperties: true });
}

function inspected(value: unknown): Properties {
  const evaluate = (): Runtime.EvaluateReturnType => post('Runtime.evaluate', { expression: `${FINGERPRINT}.value` });
  return propertiesOf(sharing({ value }, evaluate).result.objectId);
}

function prototypesOf(spider: Spider): object[] {
  const prototypes: object[] = [];
  for (let at = Reflect.getPrototypeOf(spider); at !== null && at !== Object.prototype; at = Reflect.getPrototypeOf(at))
    prototypes.push(at);
  return prototypes;
}

function privateNamesOf(spider: Spider): string[] {
  const mayHaveAny = prototypesOf(spider).some(({ constructor }) => PRIVATE_FIELD.test(String(constructor)));
  if (!mayHaveAny || !process.features.inspector) return [];
  const names = (inspected(spider).privateProperties ?? []).flatMap(({ name, value }) => (value ? [name] : []));
  // A name that two classes use can't be reached.
  return names.filter((name) => names.indexOf(name) === names.lastIndexOf(name));
}

/** The spider's own fields, the `#private` ones too. */
export function fieldsOf(spider: Spider): Required<SpiderFields> {
  const privateNames = privateNamesOf(spider);
  // The console's mode is the one that may name a private field outside its class.
  const run = (expression: string, values: Record<string, unknown>): unknown =>
    sharing({ spider, values }, () => post('Runtime.evaluate', { expression: `${expression};0`, replMode: true }));
  const reading = privateNames
    .map((name) => `${FINGERPRINT}.values['${name}']=${FINGERPRINT}.spider.${name}`)
    .join(';');
  return {
    read() {
      const values: Record<string, unknown> = {};
      for (const name of Object.keys(spider)) if (!NOT_STATE.has(name)) values[name] = Reflect.get(spider, name);
      if (reading !== '') run(reading, values);
      return values;
    },
    write: (name, value) =>
      privateNames.includes(name)
        ? run(`${FINGERPRINT}.spider.${name}=${FINGERPRINT}.values.value`, { value })
        : Reflect.set(spider, name, value),
  };
}

/** The variables that the spider's class can reach in its own module, and its static fields. */
export function readVariables(spider: Spider): Record<string, unknown> {
  const values: Record<string, unknown> = {};
  if (!process.features.inspector) return values;
  const scopes = inspected(spider.constructor).internalProperties?.find(({ name }) => name === '[[Scopes]]');
  for (const { value: scope } of scopes === undefined ? [] : propertiesOf(scopes.value?.objectId).result) {
    if (scope?.objectId === undefined || scope.description === 'Global') continue;
    for (const { name, value } of propertiesOf(scope.objectId).result) {
      const given = {
        objectId: value?.objectId,
        unserializableValue: value?.unserializableValue,
        value: value?.value as unknown,
      };
      const functionDeclaration = `function (name, value) { ${FINGERPRINT}[name] = value; }`;
      const call = { objectId: scope.objectId, functionDeclaration, arguments: [{ value: name }, given] };
      sharing(values, () => post('Runtime.callFunctionOn', call));
    }
  }
  // This lets go of the objects, and leaves no session on a thread that may be ended at any moment.
  session?.disconnect();
  session = undefined;
  for (const [name, value] of Object.entries(spider.constructor)) values[`${spider.constructor.name}.${name}`] = value;
  return values;
}
