import type { Kind } from '../../document/page/arguments.js';
import { parse } from '../../document/page/page.js';
import { findSelector } from '../../document/request/actions.js';
import { isRender, readRender, RENDER_FORMS, type RenderOptions } from '../../document/request/render.js';

export const RENDER: Kind = { expected: RENDER_FORMS, accepts: isRender };

/** Tries the selectors too, so that a mistake in one is reported where it was made. */
export function checkedRender(render: unknown): RenderOptions | undefined {
  const options = readRender(render);
  if (options === undefined) return undefined;
  for (const selector of [options.waitFor, ...(options.actions ?? []).map(findSelector)])
    if (selector !== undefined) parse('').css(selector);
  return options;
}
