/** Plans the outputs that are tables or objects. It is loaded only by a command that names one. */
import { UsageError } from '../../util/errors.js';
import { PostgresServer } from './databases/postgres.js';
import { parsePostgresUrl } from './databases/postgres-url.js';
import { requireSqlite, SqliteFile } from './databases/sqlite.js';
import { TableDestination } from './databases/table.js';
import type { Destination, DestinationTarget } from './destination.js';
import { chooseFormat, stripFormat } from './formats.js';
import { Bucket, parseS3Url } from './s3/bucket.js';
import { makeByExporter, makeOnDisk, ObjectDestination } from './s3/object.js';
import type { OutputSettings } from './settings.js';

type Mode = DestinationTarget['mode'];

export function openSqlite(path: string, mode: Mode): Destination {
  return new TableDestination(new SqliteFile(path), mode);
}

async function planObject(written: string, mode: Mode, settings: OutputSettings): Promise<DestinationTarget> {
  const label = stripFormat(written);
  const { bucket, key } = parseS3Url(label);
  if (key === '' || key.endsWith('/'))
    throw new UsageError(`${label} names no object. Add a name such as items.jsonl.`);
  if (mode === 'append')
    throw new UsageError(`An object in S3 can't be added to. Use -O ${label}, or put {date} or {run} in its name.`);
  const { formatName, isGzipped, load } = chooseFormat(written, false);
  if (load === undefined) requireSqlite();
  const make =
    load === undefined ? makeOnDisk((path) => openSqlite(path, mode)) : makeByExporter(await load(settings), isGzipped);
  const destination = new ObjectDestination(await Bucket.load(bucket), key, formatName, make);
  return { kind: 'destination', label, path: label, mode, formatName, destination };
}

export async function planUrl(written: string, mode: Mode, settings: OutputSettings): Promise<DestinationTarget> {
  const scheme = written.slice(0, written.indexOf(':')).toLowerCase();
  if (scheme === 's3') return planObject(written, mode, settings);
  if (scheme !== 'postgres' && scheme !== 'postgresql') {
    throw new UsageError(
      `weir can't write to a URL that starts with "${scheme}:". ` +
        'An output is a file, such as items.csv or shop.sqlite, or a URL that starts with postgres: or s3:.',
    );
  }
  const { shown, stored, whole } = parsePostgresUrl(written);
  const destination = new TableDestination(new PostgresServer(whole), mode);
  return { kind: 'destination', label: shown, path: stored, mode, formatName: '', destination };
}
