/** Drives the outputs without a crawl, and reads each format back with a reader that shares no code with its writer. */
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { parquetReadObjects } from 'hyparquet';
import { SaxesParser } from 'saxes';
import { openOutputs, planOutputs } from '../../src/crawler/feeds/outputs.js';
import { OUTPUT_RULES } from '../../src/crawler/feeds/settings.js';
import { parseLines, scratchFolder } from './harness.js';

const DEFAULTS = Object.fromEntries(Object.entries(OUTPUT_RULES).map(([name, rule]) => [name, rule.fallback]));

export const TEXT_FILES = ['a.jsonl', 'a.json', 'a.csv', 'a.xml'];
export const ALL_FILES = [...TEXT_FILES, ...TEXT_FILES.map((name) => `${name}.gz`), 'a.parquet'];

/** One run, whose log lasts over any number of attempts. */
export class Run {
  commits = [];
  notes = [];
  errors = [];
  isUnwanted = false;
  record = { id: 1, spider: 'shop', key: undefined, startedAt: 0, argsDigest: randomUUID() };
  receipts = scratchFolder();

  constructor(public folder = scratchFolder()) {}

  path(name) {
    return isAbsolute(name) || name.includes('://') ? name : join(this.folder, name);
  }

  /** An item that is a string is taken as JSON. */
  commit(items) {
    const texts = items.map((item) => (typeof item === 'string' ? item : JSON.stringify(item)));
    this.commits.push({ position: this.commits.length * 2, items: texts });
  }

  async open({ append = [], replace = [], settings = {} }) {
    const named = { append: append.map((name) => this.path(name)), replace: replace.map((name) => this.path(name)) };
    return openOutputs(await planOutputs(named, { ...DEFAULTS, ...settings }), {
      log: { itemsAfter: (after) => this.commits.filter(({ position }) => position > after) },
      run: this.record,
      folder: this.receipts,
      onNote: (line) => this.notes.push(line.replaceAll(`${this.folder}/`, '')),
      onError: (error) => this.errors.push(error),
      onUnwanted: () => (this.isUnwanted = true),
    });
  }

  async attempt(options, items, ending = 'succeeded') {
    const outputs = await this.open(options);
    this.commit(items);
    await outputs.close(ending);
    return this;
  }

  text(name) {
    return readFileSync(this.path(name), 'utf8');
  }

  read(name) {
    return readOutput(this.path(name));
  }
}

/** A finished run that appended `items` to the file, which held `old` before. */
export function appended(name, old, items, settings = {}) {
  const run = new Run(scratchFolder(old === undefined ? {} : { [name]: old }));
  return run.attempt({ append: [name], settings }, items);
}

export function numbered(from, to) {
  return Array.from({ length: to - from }, (_, index) => ({ id: `item ${from + index}`, name: 'Café, "№1"\n' }));
}

/** The root, as `{ name, attributes, text, children }`. Throws unless the text is well-formed. */
export function parseXml(text) {
  const parser = new SaxesParser({ xmlns: true });
  const open = [{ children: [], text: '' }];
  parser.on('opentag', ({ name, attributes }) => {
    const values = Object.fromEntries(Object.values(attributes).map(({ name, value }) => [name, value]));
    open.push({ name, attributes: values, text: '', children: [] });
    open.at(-2).children.push(open.at(-1));
  });
  parser.on('text', (part) => (open.at(-1).text += part));
  parser.on('closetag', () => open.pop());
  parser.write(text).close();
  return open[0].children[0];
}

export function parseParquet(bytes) {
  return parquetReadObjects({ file: new Uint8Array(bytes).buffer });
}

/** Flat items with text values come back as they went in, whatever the format. */
export async function readOutput(path) {
  const bytes = path.endsWith('.gz') ? gunzipSync(readFileSync(path)) : readFileSync(path);
  const format = /\.(\w+?)(?:\.gz)?$/.exec(path)[1];
  if (format === 'parquet') return parseParquet(bytes);
  const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  if (format === 'jsonl') return parseLines(text);
  if (format === 'json') return JSON.parse(text);
  if (format === 'csv') return parse(text, { columns: true });
  return parseXml(text).children.map(({ children }) =>
    Object.fromEntries(children.map((field) => [field.name, field.text])),
  );
}
