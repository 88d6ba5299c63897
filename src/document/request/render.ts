import { inspect } from 'node:util';
import { UsageError } from '../../util/errors.js';
import { didYouMean } from '../../util/nearest.js';
import { type BrowserAction, readActions } from './actions.js';

export interface RenderOptions {
  /** A CSS selector. The page is taken once this finds something, after any actions, and fails if it never does. */
  readonly waitFor?: string;
  /** What the browser does once the page has loaded, in order. */
  readonly actions?: readonly BrowserAction[];
  /** `page.captured` gets the responses whose URLs contain this text, or one of these. */
  readonly capture?: string | readonly string[];
  /** `page.screenshot` gets a picture of the whole page. */
  readonly screenshot?: boolean;
  /** @internal Stands for the last three in a finished request, since what an action fills in may be a password. */
  readonly digest?: string;
}

/** Whether a browser runs a page's scripts before the callback gets it. */
export type Render = boolean | RenderOptions;

export const RENDER_FORMS =
  "true, false, or { waitFor: 'a CSS selector' }, which may also have actions, capture and screenshot";
const NAMES: readonly string[] = ['waitFor', 'actions', 'capture', 'screenshot'] satisfies (keyof RenderOptions)[];

/** `readRender` checks the options. */
export function isRender(value: unknown): value is Render {
  return typeof value === 'boolean' || (typeof value === 'object' && value !== null && !(Symbol.iterator in value));
}

function readCapture(capture: unknown): string[] {
  const parts: unknown[] = [capture].flat();
  if (parts.every((part): part is string => typeof part === 'string' && part !== '')) return parts;
  throw new UsageError(
    `render.capture must be a part of a URL, such as '/api/', or a list of them, not ${inspect(capture)}.`,
  );
}

/** Gives nothing for a page that is not to be rendered. */
export function readRender(render: unknown): RenderOptions | undefined {
  if (render === undefined || render === false) return undefined;
  if (!isRender(render)) throw new UsageError(`render must be ${RENDER_FORMS}, not ${inspect(render, { depth: 0 })}.`);
  if (typeof render === 'boolean') return {};
  const stray = Object.keys(render).find((name) => !NAMES.includes(name));
  if (stray !== undefined)
    throw new UsageError(`render must be ${RENDER_FORMS}. It has no option "${stray}".${didYouMean(stray, NAMES)}`);
  const { waitFor, screenshot = false }: { waitFor?: unknown; screenshot?: unknown } = render;
  if (waitFor !== undefined && typeof waitFor !== 'string')
    throw new UsageError(`render must be ${RENDER_FORMS}. Its waitFor is ${inspect(waitFor)}.`);
  if (typeof screenshot !== 'boolean')
    throw new UsageError(`render.screenshot must be true or false, not ${inspect(screenshot)}.`);
  const actions = render.actions === undefined ? [] : readActions(render.actions);
  const capture = render.capture === undefined ? [] : readCapture(render.capture);
  return {
    ...(waitFor === undefined ? {} : { waitFor }),
    ...(actions.length === 0 ? {} : { actions }),
    ...(capture.length === 0 ? {} : { capture }),
    ...(screenshot ? { screenshot } : {}),
  };
}
