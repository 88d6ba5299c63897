/** Scripts can build trees that no markup parses to, such as a `<div>` in a `<p>`. This finds where. */
import type { Page } from '../../../document/page/page.js';

/** The parser puts a `<tbody>` round rows that lack one, which moves nothing. */
function withoutTableBodies(outline: readonly string[]): string[] {
  return outline.filter((step) => step !== 'table>tbody').map((step) => (step === 'tbody>tr' ? 'table>tr' : step));
}

function outlineOf(page: Page): string[] {
  return page
    .css(':not(template[shadowrootmode])')
    .map(({ parent, tag }) => `${parent?.tag ?? ''}>${tag}`.toLowerCase());
}

/** The first element that the browser has in another place than the page has it, as `<div> in <p>`. */
export function firstMisplaced(inBrowser: string, page: Page): string | undefined {
  const parsed = withoutTableBodies(outlineOf(page));
  const step = withoutTableBodies(inBrowser.split(' ')).find((each, index) => each !== parsed[index]);
  const [parent, name] = step?.split('>') ?? [];
  return step ? `<${name}> in ${parent === '' ? 'the document' : `<${parent}>`}` : undefined;
}
