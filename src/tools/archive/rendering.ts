/** The WARC field that marks a rendered page, so that it parses alike after an import. It holds no cookies. */
import { ownField } from '../../crawler/model/item-fields.js';
import type { Notice, Rendering } from '../../crawler/model/response.js';
import { encodingOfLabel } from '../../document/encoding/labels.js';
import { parseOrNot } from '../../util/json.js';

export function renderingField({ encoding, movedTo, notices }: Rendering): string {
  return JSON.stringify({ encoding, movedTo, notices });
}

function noticeIn(value: unknown): Notice[] {
  const [label, message] = [ownField(value, 'label'), ownField(value, 'message')];
  return typeof label === 'string' && typeof message === 'string' ? [{ label, message }] : [];
}

export function renderingIn(field: string | undefined): Rendering | undefined {
  const value = field === undefined ? undefined : parseOrNot(field);
  const [label, movedTo, notices] = ['encoding', 'movedTo', 'notices'].map((name) => ownField(value, name));
  const encoding = typeof label === 'string' ? encodingOfLabel(label) : null;
  if (encoding === null) return undefined;
  return {
    encoding,
    movedTo: typeof movedTo === 'string' ? URL.parse(movedTo)?.href : undefined,
    cookies: [],
    notices: Array.isArray(notices) ? notices.flatMap(noticeIn) : [],
  };
}
