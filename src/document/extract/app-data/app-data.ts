import type { Content } from '../../page/content.js';
import { parseLooseJson } from '../../page/embedded/loose-json.js';
import type { ElementSearch } from '../../page/scan.js';
import { Name } from '../../tree/known-names.js';
import { UNKNOWN } from './built-ins.js';
import { readFlight } from './flight.js';
import { readNuxtPayload } from './nuxt.js';
import { CycleCutter, type Holder, put } from './plain-data.js';
import { ScriptReader } from './script-reader.js';

interface Script {
  readonly id: string;
  readonly type: string;
  readonly isNuxt: boolean;
}

const SCRIPTS: ElementSearch<Script> = {
  name: Name.Script,
  // As a browser that runs them does. An unclosed <iframe> in a <noscript> then hides none.
  scripting: true,
  read: (attribute) => ({
    id: attribute('id') ?? '',
    type: attribute('type')?.trim() ?? '',
    isNuxt: attribute('id') === '__NUXT_DATA__' || attribute('data-nuxt-data') !== null,
  }),
};

/** Plugins that put scripts off give them types such as `rocketlazyloadscript`. */
const JAVASCRIPT = /^(?:module)?$|script(?:\s*;.*)?$/i;
/** Joining strings and spreading arrays may take this many steps for each byte of the page, and a fixed number more. */
const STEPS_PER_BYTE = 10;
const SPARE_STEPS = 1_000_000;

function jsonOf(text: string, { id, type, isNuxt }: Script): unknown {
  if ((id === '' && !isNuxt) || !(/json/i.test(type) || /^\s*[{[]/.test(text))) return undefined;
  const values = parseLooseJson(text);
  if (values?.length !== 1) return undefined;
  return isNuxt ? readNuxtPayload(values[0]) : values[0];
}

export function readAppData(content: Content): Holder {
  const reader = new ScriptReader(SPARE_STEPS + STEPS_PER_BYTE * content.source.bytes.length);
  const byId = new Map<string, unknown>();
  for (const { value: script, text } of content.search(SCRIPTS)) {
    const json = jsonOf(text, script);
    const id = script.id || '__NUXT_DATA__';
    // As in getElementById(), the first has the id.
    if (json !== undefined && !byId.has(id)) byId.set(id, json);
    if (json === undefined && JAVASCRIPT.test(script.type) && /[=(]/.test(text)) reader.read(text);
  }
  const { __next_f: chunks, ...globals } = reader.globals;
  const data: Holder = {};
  const cutter = new CycleCutter();
  const keep = (holder: Holder, entries: Iterable<[string, unknown]>): Holder => {
    for (const [name, value] of entries)
      if (value !== UNKNOWN && value !== undefined && cutter.settle(value)) put(holder, name, value);
    return holder;
  };
  keep(
    data,
    [...reader.others].filter(([name]) => !Object.hasOwn(globals, name)),
  );
  keep(data, Object.entries(globals));
  keep(data, byId);
  if (Array.isArray(chunks)) data.flight = keep({}, Object.entries(readFlight(chunks)));
  return data;
}
