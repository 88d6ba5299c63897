import { inspect } from 'node:util';
import { UsageError } from '../../util/errors.js';

export interface RenderOptions {
  /** A CSS selector. The page is taken once this finds something, and fails if it never does. */
  readonly waitFor?: string;
}

/** Whether a browser runs a page's scripts before the callback gets it. */
export type Render = boolean | RenderOptions;

export const RENDER_FORMS = "true, false, or { waitFor: 'a CSS selector' }";

export function isRender(value: unknown): value is Render {
  if (typeof value === 'boolean') return true;
  if (typeof value !== 'object' || value === null || Symbol.iterator in value) return false;
  return Object.entries(value).every(
    ([name, selector]) => name === 'waitFor' && (selector === undefined || typeof selector === 'string'),
  );
}

/** Gives nothing for a page that is not to be rendered. */
export function readRender(render: unknown): RenderOptions | undefined {
  if (render === undefined || render === false) return undefined;
  if (!isRender(render)) throw new UsageError(`render must be ${RENDER_FORMS}, not ${inspect(render)}.`);
  return typeof render === 'object' && render.waitFor !== undefined ? { waitFor: render.waitFor } : {};
}
