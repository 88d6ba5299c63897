/** Gives each field a column's name: its own wherever the database allows that, and the same in every run. */
import { hash } from 'node:crypto';
import type { Dialect, TableColumn } from './connection.js';

const TAG_LENGTH = 8;

/** As much of the name as fits, and a hash of all of it. */
function makeAlias(name: string, { maxNameBytes }: Dialect): string {
  const start = Buffer.from(name.replaceAll('\0', '')).subarray(0, maxNameBytes - TAG_LENGTH - 1);
  // A cut may split a character.
  const text = start.toString().replaceAll('\ufffd', '');
  return `${text}_${hash('sha256', JSON.stringify(name), 'hex').slice(0, TAG_LENGTH)}`;
}

export function toLegalName(name: string, dialect: Dialect): string {
  const isText = name !== '' && !name.includes('\0') && name.isWellFormed();
  const isLegal = isText && Buffer.byteLength(name) <= dialect.maxNameBytes && !dialect.reservedNames.includes(name);
  return isLegal ? name : makeAlias(name, dialect);
}

function foldCase(name: string): string {
  return name.replaceAll(/[A-Z]/g, (letter) => letter.toLowerCase());
}

export function nameColumns(
  fields: readonly string[],
  existing: readonly TableColumn[],
  dialect: Dialect,
): Map<string, string> {
  const names = new Map<string, string>();
  const free = new Set(existing.map(({ name }) => name));
  // PostgreSQL lowers the names that a user writes without quotes, so `inStock` belongs in their `instock`.
  const caseless = new Map(
    existing.filter(({ isOwn }) => dialect.ignoresCase || !isOwn).map(({ name }) => [foldCase(name), name]),
  );
  const searches = [
    (field: string): string => makeAlias(field, dialect),
    (field: string): string => field,
    (field: string): string => caseless.get(foldCase(field)) ?? field,
  ];
  for (const search of searches)
    for (const field of fields) if (!names.has(field) && free.delete(search(field))) names.set(field, search(field));
  const identify = (name: string): string => (dialect.ignoresCase ? foldCase(name) : name);
  const taken = new Set(existing.map(({ name }) => identify(name)));
  for (const field of fields.filter((each) => !names.has(each))) {
    let name = toLegalName(field, dialect);
    while (taken.has(identify(name))) name = makeAlias(name, dialect);
    taken.add(identify(name));
    names.set(field, name);
  }
  return names;
}
