import type { Kind } from '../../document/page/arguments.js';
import { parse } from '../../document/page/page.js';
import { isRender, readRender, RENDER_FORMS, type RenderOptions } from '../../document/request/render.js';

export const RENDER: Kind = { expected: RENDER_FORMS, accepts: isRender };

/** Tries the selector too, so that a mistake in it is reported where it was made. */
export function checkedRender(render: unknown): RenderOptions | undefined {
  const options = readRender(render);
  if (options?.waitFor !== undefined) parse('').css(options.waitFor);
  return options;
}
