/** Tells an output's format from its name. */
import { UsageError } from '../../util/errors.js';
import type { Exporter } from './exporters/exporter.js';
import type { OutputSettings } from './settings.js';

export interface OutputFormat {
  /** As it would be written after a colon. */
  readonly formatName: string;
  readonly isGzipped: boolean;
  readonly isText: boolean;
  /** SQLite has none, since a database is not written from start to end. */
  readonly load: ((settings: OutputSettings) => Promise<Exporter>) | undefined;
}

const loadJsonLines = async (): Promise<Exporter> => new (await import('./exporters/json-lines.js')).JsonLines();

const FORMATS = new Map<string, (settings: OutputSettings) => Promise<Exporter>>([
  ['jsonl', loadJsonLines],
  ['ndjson', loadJsonLines],
  ['jl', loadJsonLines],
  ['jsonlines', loadJsonLines],
  ['json', async () => new (await import('./exporters/json-array.js')).JsonArray()],
  ['csv', async (settings) => new (await import('./exporters/csv.js')).Csv(settings)],
  ['xml', async () => new (await import('./exporters/xml.js')).Xml()],
  ['parquet', async () => (await import('./exporters/parquet.js')).Parquet.load()],
  ['xlsx', async () => new (await import('./exporters/xlsx.js')).Xlsx()],
]);

const SQLITE = ['sqlite', 'sqlite3', 'db'];
const COMPRESSED: Readonly<Record<string, string | undefined>> = { parquet: 'Parquet', xlsx: 'An Excel file' };

const FORMAT_SUFFIX = new RegExp(`:(${[...FORMATS.keys(), ...SQLITE].join('|')})(\\.gz)?$`, 'i');
const EXTENSION = /\.(\w+?)(?:\.gz)?$/i;

/** The name without any format after a colon. */
export function stripFormat(written: string): string {
  return written.replace(FORMAT_SUFFIX, '');
}

/** A stream has JSON Lines, unless it is named otherwise. */
export function chooseFormat(written: string, isStream: boolean): OutputFormat {
  const [suffix, name] = [FORMAT_SUFFIX.exec(written), stripFormat(written)];
  const base = (suffix ?? EXTENSION.exec(name))?.[1].toLowerCase() ?? '';
  const isGzipped = /\.gz$/i.test(name) || suffix?.[2] !== undefined;
  if (SQLITE.includes(base)) {
    if (isGzipped || isStream) throw new UsageError(`A SQLite database must be a plain file, which ${written} is not.`);
    return { formatName: 'sqlite', isGzipped, isText: false, load: undefined };
  }
  const load = FORMATS.get(base) ?? (isStream ? loadJsonLines : undefined);
  if (load === undefined) {
    throw new UsageError(
      `Can't tell the format of ${name}. End its name with .jsonl, .json, .csv, .xml, .parquet, .xlsx or .sqlite, ` +
        'or put the format after a colon, as in items.txt:csv.',
    );
  }
  const isCompressed = Object.hasOwn(COMPRESSED, base);
  if (isGzipped && isCompressed)
    throw new UsageError(`${COMPRESSED[base]} is compressed already, so ${written} can't have .gz.`);
  return { formatName: base + (isGzipped ? '.gz' : ''), isGzipped, isText: !isGzipped && !isCompressed, load };
}
