/** The code that runs in a tab, and how to read what it gives. */
import type { Page } from '../../../document/page/page.js';
import { type PendingWork, TRACK_WORK } from './pending-work.js';

export interface PageActivity {
  readonly isParsed: boolean;
  /** A navigation that led nowhere, or `stop()`, ended the parsing early. */
  readonly isCutShort: boolean;
  /** Grows whenever the document changes, or a script posts itself a message. */
  readonly changes: number;
  readonly work: PendingWork;
}

/** Runs before the page's own scripts, and among them, since it must see their timers. */
export const WATCH: string = `(() => {
  ${TRACK_WORK}
  if (window !== top) return;
  let changes = 0;
  // Schedulers and polyfills post to a port where others set a timer.
  wrap(MessagePort.prototype, 'postMessage', (post, self, args) => (changes++, Reflect.apply(post, self, args)));
  // An animation changes nothing but styles.
  new MutationObserver((records) => records.some((each) => each.attributeName !== 'style') && changes++)
    .observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  const state = Object.getOwnPropertyDescriptor(Document.prototype, 'readyState').get.bind(document);
  let reachedEnd = false;
  addEventListener('DOMContentLoaded', () => (reachedEnd = true), true);
  Object.defineProperty(window, '__weirForgetLoops', { value: () => loops.clear() });
  Object.defineProperty(window, '__weirActivity', {
    value: () => ({
      isParsed: reachedEnd || state() !== 'loading',
      isCutShort: !reachedEnd && state() === 'complete',
      changes,
      work: pendingWork(),
    }),
  });
})();`;

export const READ_ACTIVITY: string = '__weirActivity()';

/** A timer that each click sets would otherwise pass for a clock's, and not be waited for. */
export const FORGET_LOOPS: string = '__weirForgetLoops()';

/** A script's cookies reach the browser's jar a moment late, unless they are read back. */
export const FLUSH_COOKIES: string = 'try { document.cookie; } catch {} true';

export interface CapturedDocument {
  /** Empty if it is too long. */
  readonly html: string;
  readonly length: number;
  readonly url: string;
  /** Each element as `parent>name`, in order. See `findMisplaced`. */
  readonly outline: string;
  readonly hasShadowText: boolean;
}

/** Runs in a world of its own, where neither a page's changes to prototypes nor its named elements can be seen. */
export function captureScript(maxBytes: number): string {
  return `(() => {
  // A form's controls hide its properties in every world.
  const read = (name, element) => Reflect.get(Element.prototype, name, element);
  const all = (root) => [...root.querySelectorAll('*')];
  const rootsIn = (root) => all(root).flatMap((element) => {
    const shadow = read('shadowRoot', element);
    return shadow === null ? [] : [shadow, ...rootsIn(shadow)];
  });

  // What a script puts in a control is not in its markup.
  for (const control of document.querySelectorAll('input, textarea, option')) {
    const { type } = control;
    if (control instanceof HTMLOptionElement) {
      const isImplied = control.index === 0 && control.selected && !control.closest('select')?.multiple;
      if (control.selected !== control.defaultSelected && !isImplied) control.defaultSelected = control.selected;
    } else if (type === 'checkbox' || type === 'radio') {
      if (control.checked !== control.defaultChecked) control.defaultChecked = control.checked;
    } else if (control.value !== control.defaultValue && !['file', 'range', 'color', 'password'].includes(type)) {
      control.defaultValue = control.value;
    }
  }

  const shadowRoots = rootsIn(document);
  const markupOf = (node) => {
    if (node instanceof Comment) return '<!--' + node.data + '-->';
    if (node instanceof DocumentType) return new XMLSerializer().serializeToString(node);
    if (!(node instanceof Element)) return '';
    if (shadowRoots.length === 0) return node.outerHTML;
    const shell = node.cloneNode(false).outerHTML;
    const end = shell.lastIndexOf('</');
    return shell.slice(0, end) + node.getHTML({ shadowRoots }) + shell.slice(end);
  };
  const html = [...document.childNodes].map(markupOf).join('').toWellFormed();
  const nameOf = (element) => (element === null ? '' : read('tagName', element).toLowerCase());
  const outline = [...document.querySelectorAll(':not(noscript *, iframe *)')].map(
    (element) => nameOf(Reflect.get(Node.prototype, 'parentElement', element)) + '>' + nameOf(element));
  const hasText = (root) => [...root.childNodes].some(
    (node) => !(node instanceof HTMLStyleElement || node instanceof Comment) && /\\S/.test(node.textContent));
  const fits = html.length <= ${maxBytes};
  return {
    html: fits ? html : '',
    length: html.length,
    url: location.href,
    outline: fits ? outline.join(' ') : '',
    hasShadowText: shadowRoots.some(hasText),
  };
})()`;
}

/** The parser puts a `<tbody>` round rows that lack one, which moves nothing. */
function withoutTableBodies(outline: readonly string[]): string[] {
  return outline.filter((step) => step !== 'table>tbody').map((step) => (step === 'tbody>tr' ? 'table>tr' : step));
}

/** Scripts can build trees that no markup parses to. Gives the first element out of place, as `<div> in <p>`. */
export function findMisplaced(outline: string, page: Page): string | undefined {
  const elements = page.css(':not(template[shadowrootmode])');
  const parsed = withoutTableBodies(elements.map(({ parent, tag }) => `${parent?.tag ?? ''}>${tag}`.toLowerCase()));
  const step = withoutTableBodies(outline.split(' ')).find((each, index) => each !== parsed[index]);
  const [parent, name] = step?.split('>') ?? [];
  return step ? `<${name}> in ${parent === '' ? 'the document' : `<${parent}>`}` : undefined;
}
