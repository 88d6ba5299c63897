import { Browser, findChromium, LaunchError } from '../../crawler/downloader/browser/browser.js';
import { messageOf, UsageError } from '../../util/errors.js';
import { type QueryEngine, type Found, MIN_TIMED_MS } from './engine.js';
import { Unavailable } from './libraries.js';

/** A DOMParser's document has no browsing context, so it loads nothing and runs no script. */
const IN_THE_BROWSER = `
  const toBytes = (base64) => {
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
    find: (page, selector) => Array.from(select(toBytes(page), selector), (element) => ({
      tag: read(Element, 'localName', element),
      attributes: Object.fromEntries(Array.from(read(Element, 'attributes', element), (at) => [at.name, at.value])),
      text: read(Node, 'textContent', element),
      ownText: Array.from(read(Node, 'childNodes', element), (node) => node instanceof Text ? node.data : '').join(''),
    })),
    time(encoded, selector) {
      const pages = encoded.map(toBytes);
      const start = performance.now();
      let passes = 0;
      for (; performance.now() - start < ${MIN_TIMED_MS}; passes++) for (const page of pages) select(page, selector);
      return (performance.now() - start) / passes;
    },
  };`;

async function createEngine(browser: Browser): Promise<QueryEngine> {
  const tab = await (await browser.newContext()).newPage();
  await tab.evaluate(IN_THE_BROWSER);
  // Playwright's own encoding of many objects is far slower than JSON.
  const call = async <Value>(name: string, ...args: unknown[]): Promise<Value> =>
    browser.promptly(tab.evaluate<string>(`JSON.stringify(weir.${name}(...${JSON.stringify(args)}))`)).then(
      (json) => JSON.parse(json) as Value,
      (error: unknown) => Promise.reject(new Error(messageOf(error).replace(/^page\.evaluate: /, ''))),
    );
  const encode = (page: Buffer): string => page.toString('base64');
  return {
    name: 'chromium',
    version: browser.version,
    find: (page, selector) => call<Found[]>('find', encode(page), selector),
    time: (pages, selector) => call<number>('time', pages.map(encode), selector),
    close: () => browser.close(),
  };
}

/** `setting` is the value of the `chromium` setting. */
export async function openChromium(setting: string | null, onNote: (line: string) => void): Promise<QueryEngine> {
  const found = findChromium(setting);
  if ('problem' in found) throw new Unavailable(found.problem);
  let browser: Browser | undefined;
  try {
    browser = await Browser.launch(found.path, 'it').catch((error: unknown) => {
      if (!(error instanceof LaunchError && error.lacksSandbox)) throw error;
      // No script of a page runs here, so this can do without the sandbox, which most containers lack.
      onNote("Chromium's sandbox can't start here, so it runs without one.");
      return Browser.launch(found.path, 'it', false);
    });
    return await createEngine(browser);
  } catch (error) {
    await browser?.close();
    // The caller adds a full stop, which must not look like part of the command.
    throw new Unavailable(
      error instanceof UsageError ? error.message.replace(/\. Run: (.*)/, ' ($1)') : messageOf(error),
    );
  }
}
