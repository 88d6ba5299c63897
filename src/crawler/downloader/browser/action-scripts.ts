/** The code that actions run in a tab, in a world of its own. What they are given goes in as JSON, and never as code. */

/** A selector that the browser knows, or else the places of its matches among the elements of their names. */
export type ElementQuery = string | readonly (readonly [tag: string, index: number])[];

/** Why there is no element to act on. A selector is `unknown` if only weir's own engine reads it. */
export type ElementLack = 'unknown' | 'missing' | 'unready';

export interface PageMeasure {
  /** Changes with any of the page's markup. */
  readonly digest: number;
  /** Grows as a list does. */
  readonly elements: number;
  readonly height: number;
}

const MAX_SCROLL_STEPS = 60;
const SCROLL_STEP_MS = 25;

const HELPERS = `
  const rootsIn = (root) => [root, ...[...root.querySelectorAll('*')].flatMap(
    ({ shadowRoot }) => (shadowRoot instanceof ShadowRoot ? rootsIn(shadowRoot) : []))];
  const isShown = (element) => element.checkVisibility({ visibilityProperty: true });
  const find = (query) => {
    let found;
    try {
      found = typeof query === 'string'
        ? rootsIn(document).flatMap((root) => [...root.querySelectorAll(query)])
        : query.flatMap(([tag, index]) => document.getElementsByTagName(tag)[index] ?? []);
    } catch {
      return 'unknown';
    }
    const isReady = (element) => isShown(element) && !element.closest(':disabled, [aria-disabled=true]');
    return found.length === 0 ? 'missing' : (found.find(isReady) ?? 'unready');
  };
  // The page itself, and the largest part of it that scrolls.
  const findScrollers = () => {
    const scrolls = (element) => element.scrollHeight > element.clientHeight + 1 &&
      /auto|scroll/.test(getComputedStyle(element).overflowY);
    const area = (element) => element.clientWidth * element.clientHeight;
    const parts = rootsIn(document).flatMap((root) => [...root.querySelectorAll('*')]).filter(scrolls);
    return [...new Set([document.scrollingElement, parts.sort((a, b) => area(b) - area(a))[0]])].filter(Boolean);
  };`;

function onElement(query: ElementQuery, body: string): string {
  return `(() => {
  ${HELPERS}
  const element = find(${JSON.stringify(query)});
  if (typeof element === 'string') return element;
  ${body}
})()`;
}

/** Gives `ready`, or why not. */
export function checkScript(query: ElementQuery): string {
  return onElement(query, "return 'ready';");
}

/** Gives the point for the mouse. Where a banner covers the element, it clicks by itself, and gives `done`. */
export function aimScript(query: ElementQuery): string {
  return onElement(
    query,
    `// No second tab is opened.
  for (const opener of [element.closest('a'), element.form])
    if (opener?.getAttribute('target') === '_blank') opener.removeAttribute('target');
  element.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
  const [box] = element.getClientRects();
  const point = box && { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  if (point && element.contains(element.getRootNode().elementFromPoint(point.x, point.y))) return point;
  element.dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true, composed: true, view: window }));
  return 'done';`,
  );
}

/** Gives `type` for a field whose text is now selected, `done` for one that takes no keys, or what is wrong. */
export function fillScript(query: ElementQuery, value: string): string {
  return onElement(
    query,
    `const value = ${JSON.stringify(value)};
  const announce = () => {
    for (const type of ['input', 'change']) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
    return 'done';
  };
  element.focus();
  if (element instanceof HTMLSelectElement) {
    const options = [...element.options];
    const option = options.find((each) => each.value === value) ?? options.find((each) => each.label === value);
    if (option === undefined) return { problem: 'it has no option with that value or text' };
    element.selectedIndex = option.index;
    return announce();
  }
  const type = element instanceof HTMLInputElement ? element.type : undefined;
  if (/^(?:date|datetime-local|month|week|time|range|color)$/.test(type)) {
    element.value = value;
    return element.value === value ? announce() : { problem: 'a ' + type + ' field does not take that value' };
  }
  const takesText = element instanceof HTMLTextAreaElement || /^(?:text|search|url|tel|email|password|number)$/.test(type);
  if (takesText && element.readOnly) return { problem: 'it is read-only' };
  if (takesText) element.select();
  else if (element.isContentEditable) getSelection().selectAllChildren(element);
  else return { problem: 'it is no text field or <select>' };
  return 'type';`,
  );
}

/** A screen at a time, since what loads more may lie above a tall footer. */
export const SCROLL_TO_END: string = `(async () => {
  ${HELPERS}
  // Observers see only the places at which a frame is drawn, and a busy machine draws few.
  const afterFrame = (resolve) => requestAnimationFrame(() => setTimeout(resolve, ${SCROLL_STEP_MS}));
  for (const scroller of findScrollers()) {
    const [start, end] = [scroller.scrollTop, scroller.scrollHeight - scroller.clientHeight];
    const step = Math.max(scroller.clientHeight * 0.9, (end - start) / ${MAX_SCROLL_STEPS}, 1);
    for (let top = start; top < end; await new Promise(afterFrame))
      scroller.scrollTo({ top: (top = Math.min(top + step, end)), behavior: 'instant' });
    // A list that is shorter than the window would never hear of a scroll.
    if (end <= 0) document.dispatchEvent(new Event('scroll', { bubbles: true }));
  }
})()`;

export const READ_STATE: string = `(() => {
  ${HELPERS}
  let [digest, elements] = [0, 0];
  for (const root of rootsIn(document)) {
    const markup = (root === document ? document.documentElement : root)?.innerHTML ?? '';
    for (let at = 0; at < markup.length; at++) digest = (Math.imul(digest, 31) + markup.charCodeAt(at)) | 0;
    elements += root.querySelectorAll('*').length;
  }
  return { digest, elements, height: findScrollers().reduce((sum, each) => sum + each.scrollHeight, 0) };
})()`;
