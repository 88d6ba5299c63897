import { findChromium } from '../../crawler/downloader/browser/chromium.js';
import { messageOf } from '../../util/errors.js';
import { DevTools } from './devtools.js';
import { type QueryEngine, type Found, LEAST_TIMED_MS } from './engine.js';
import { Unavailable } from './libraries.js';

/** A DOMParser's document has no browsing context, so it loads nothing and runs no script. */
const IN_THE_BROWSER = `
  const bytesOf = (base64) => {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    return bytes;
  };
  // A page's names, such as <input name="attributes">, hide the properties of forms and documents.
  const read = (type, name, node) => Reflect.get(type.prototype, name, node);
  const select = (bytes, selector) => Document.prototype.querySelectorAll.call(
    new DOMParser().parseFromString(new TextDecoder().decode(bytes), 'text/html'), selector);
  globalThis.weir = {
    find: (page, selector) => Array.from(select(bytesOf(page), selector), (element) => ({
      tag: read(Element, 'localName', element),
      attributes: Object.fromEntries(Array.from(read(Element, 'attributes', element), (at) => [at.name, at.value])),
      text: read(Node, 'textContent', element),
      ownText: Array.from(read(Node, 'childNodes', element), (node) => node instanceof Text ? node.data : '').join(''),
    })),
    time(encoded, selector) {
      const pages = encoded.map(bytesOf);
      const start = performance.now();
      let passes = 0;
      for (; performance.now() - start < ${LEAST_TIMED_MS}; passes++) for (const page of pages) select(page, selector);
      return (performance.now() - start) / passes;
    },
  };
  undefined`;

interface Evaluation<Value> {
  readonly result: { readonly value: Value };
  readonly exceptionDetails?: { readonly exception?: { readonly description?: string } };
}

async function engineOn(browser: DevTools): Promise<QueryEngine> {
  const { product } = await browser.send<{ product: string }>('Browser.getVersion');
  const { targetId } = await browser.send<{ targetId: string }>('Target.createTarget', { url: 'about:blank' });
  const { sessionId } = await browser.send<{ sessionId: string }>('Target.attachToTarget', { targetId, flatten: true });
  async function evaluate<Value>(expression: string): Promise<Value> {
    const { result, exceptionDetails } = await browser.send<Evaluation<Value>>(
      'Runtime.evaluate',
      { expression, returnByValue: true },
      sessionId,
    );
    if (exceptionDetails !== undefined) throw new Error(exceptionDetails.exception?.description);
    return result.value;
  }
  await evaluate(IN_THE_BROWSER);
  const encode = (page: Buffer): string => page.toString('base64');
  return {
    name: 'chromium',
    version: product.replace(/^.*\//, ''),
    find: (page, selector) => evaluate<Found[]>(`weir.find(...${JSON.stringify([encode(page), selector])})`),
    time: (pages, selector) => evaluate<number>(`weir.time(...${JSON.stringify([pages.map(encode), selector])})`),
    close: () => browser.close(),
  };
}

/** `setting` is the value of the `chromium` setting. */
export async function openChromium(setting: string | null, onNote: (line: string) => void): Promise<QueryEngine> {
  const found = findChromium(setting);
  if ('problem' in found) throw new Unavailable(found.problem);
  const executable = found.path;
  let failure: unknown;
  // The sandbox can't start as root, nor in most containers.
  for (const flags of [[], ['--no-sandbox']]) {
    const browser = new DevTools(executable, flags);
    try {
      const engine = await engineOn(browser);
      if (flags.length > 0) onNote("Chromium's sandbox can't start here, so it runs without one.");
      return engine;
    } catch (error) {
      failure = error;
      await browser.close();
    }
  }
  throw new Unavailable(`${executable} could not be started: ${messageOf(failure)}`);
}
