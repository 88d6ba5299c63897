/** Reaches what only Node's inspector can: a module's variables and `#private` fields. It opens no port. */
import type { Debugger, Runtime, Session } from 'node:inspector';

/** The inspector's expressions see only globals, so this one passes objects both ways. */
const KEY = Symbol.for('weir.inspected');
const SHARED = "globalThis[Symbol.for('weir.inspected')]";

export interface Accessor {
  get(): unknown;
  /** Throws where the language forbids it. */
  set(value: unknown): unknown;
}

type Post = <Result>(method: string, params?: object) => Result;
type Properties = Runtime.GetPropertiesReturnType & { privateProperties?: Runtime.PropertyDescriptor[] };

/** A session on its own thread answers at once. None is left on a thread, which may be ended at any moment. */
function inspect(shared: object, action: (post: Post, session: Session) => void): void {
  if (!process.features.inspector) return;
  const session = new (process.getBuiltinModule('node:inspector').Session)();
  session.connect();
  Reflect.set(globalThis, KEY, shared);
  try {
    action(<Result>(method: string, params?: object): Result => {
      let answer: unknown;
      session.post(method, params, (_error, result) => (answer = result));
      return answer as Result;
    }, session);
  } finally {
    Reflect.deleteProperty(globalThis, KEY);
    session.disconnect();
  }
}

/** The names of an object's `#private` fields, and the variables that functions use in the module of its class. */
export function readHidden(owner: object): { privateNames: string[]; variables: Map<string, unknown> } {
  const hidden = { owner, privateNames: [] as string[], variables: new Map<string, unknown>() };
  inspect(hidden, (post) => {
    const read = (object?: Runtime.RemoteObject): Properties =>
      post('Runtime.getProperties', { objectId: object?.objectId, ownProperties: true });
    const readAt = (path: string): Properties =>
      read(post<Runtime.EvaluateReturnType>('Runtime.evaluate', { expression: `${SHARED}.${path}` }).result);
    hidden.privateNames = (readAt('owner').privateProperties ?? []).flatMap(({ name, value }) => (value ? name : []));
    const scopes = readAt('owner.constructor').internalProperties?.find(({ name }) => name === '[[Scopes]]');
    // From the outermost, so that an inner variable hides one of the same name.
    for (const { value: scope } of scopes === undefined ? [] : read(scopes.value).result.toReversed()) {
      if (scope?.objectId === undefined || scope.description === 'Global') continue;
      const functionDeclaration = `function (name, value) { ${SHARED}.variables.set(name, value); }`;
      for (const { name, value = {} } of read(scope).result)
        post('Runtime.callFunctionOn', {
          objectId: scope.objectId,
          functionDeclaration,
          arguments: [{ value: name }, value],
        });
    }
  });
  return hidden;
}

/**
 * Makes accessors for names such as `count` and `this.#count`, as if they were written in the owner's class. That takes
 * a paused frame of the class. So its constructor is entered, and made to throw before any field is initialized.
 */
export function createAccessors(owner: object, names: readonly string[]): Map<string, Accessor> {
  const accessors = new Map<string, Accessor>();
  if (names.length === 0) return accessors;
  inspect({ owner, accessors }, (post, session) => {
    session.once('Debugger.paused', ({ params }: { params: Debugger.PausedEventDataType }) => {
      const outside = params.callFrames.findIndex(({ functionName }) => functionName === 'enterConstructor');
      const constructors = params.callFrames.slice(0, outside).toReversed();
      for (const name of names) {
        const place = name.replace(/^this\./, '$owner.');
        const accessor = `{ get: () => ${place}, set: ($value) => (${place} = $value) }`;
        const expression = `(($owner) => (${place}, ${SHARED}.accessors.set('${name}', ${accessor}), 0))(${SHARED}.owner)`;
        for (const { callFrameId } of constructors)
          if (!accessors.has(name)) post('Debugger.evaluateOnCallFrame', { callFrameId, expression, silent: true });
      }
      post('Debugger.resume');
    });
    post('Debugger.enable');
    post('Debugger.setPauseOnExceptions', { state: 'all' });
    enterConstructor(owner.constructor as new () => object);
  });
  return accessors;
}

function enterConstructor(Class: new () => object): void {
  const { proxy, revoke } = Proxy.revocable(Class, {});
  revoke();
  try {
    Reflect.construct(Class, [], proxy);
  } catch {
    // The base class has asked the proxy for the new object's prototype.
  }
}
