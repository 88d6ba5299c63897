/** Puts the caller's values where a browser would send them, had someone typed and ticked them. */
import { WeirError } from '../../../util/errors.js';
import { isRecord, type OneOrMany, wrongType } from '../arguments.js';
import type { FormEntry, FormFile, FormField } from './controls.js';

/** `true` and `false` tick and clear a checkbox, and `null` leaves a field out. */
export type FieldValue = OneOrMany<string | number | bigint | FormFile> | boolean | null;
export type FormFields = Readonly<Record<string, FieldValue>>;

function isFile(value: unknown): value is FormFile {
  if (!isRecord(value) || typeof value.filename !== 'string') return false;
  return typeof value.content === 'string' || value.content instanceof Uint8Array;
}

function valuesOf(name: string, given: unknown): FormEntry[1][] {
  if (given === null) return [];
  return [given].flat().map((value) => {
    if (typeof value === 'string' || isFile(value)) return value;
    if (typeof value === 'bigint' || typeof value === 'boolean') return String(value);
    if (typeof value === 'number' && Number.isFinite(value)) return String(value);
    const expected = 'a string, a number, true, false, null, a file as { filename, content }, or an array';
    throw wrongType(`The field "${name}"`, expected, value);
  });
}

/** The values that `true` or `false` stands for, unless the boxes are a choice between those very words. */
function tickedValues(name: string, isTicked: boolean, boxes: readonly FormField[]): FormEntry[1][] {
  if (boxes.length > 1 && boxes.some(({ value }) => value === String(isTicked))) return [String(isTicked)];
  if (!isTicked) return [];
  if (boxes.length === 1) return [boxes[0].value];
  throw new WeirError(`The form has ${boxes.length} boxes called "${name}". Give the values to tick, not true.`);
}

function takesAnyValue({ kind }: FormField): boolean {
  return kind === 'text' || kind === 'hidden';
}

/** Shares a field's values among its slots: each to one that offers it, else to a free one, else after the last. */
function place(name: string, given: FieldValue, all: readonly FormField[], sent: Map<FormField, FormEntry[1][]>): void {
  const slots = all.some((slot) => !slot.isDisabled) ? all.filter((slot) => !slot.isDisabled) : all;
  const boxes = slots.filter((slot) => slot.kind === 'box');
  const values =
    typeof given === 'boolean' && boxes.length > 0 ? tickedValues(name, given, boxes) : valuesOf(name, given);
  const offers = new Map(
    slots
      .filter((slot) => !takesAnyValue(slot))
      .toReversed()
      .map((slot) => [slot.value, slot]),
  );
  const free = slots.filter(takesAnyValue).toReversed();
  for (const slot of all) sent.set(slot, []);
  for (const value of values) {
    sent.get(offers.get(value) ?? free.pop() ?? slots[slots.length - 1])?.push(value);
    offers.delete(value);
  }
  // Frameworks pair a checkbox with a hidden field, which is sent whether the box is ticked or not.
  if (given === null || !slots.some(({ kind }) => kind === 'box' || kind === 'option')) return;
  for (const slot of free) if (slot.kind === 'hidden' && slot.isSent) sent.set(slot, [slot.value]);
}

export function fill(slots: readonly FormField[], fields: FormFields): FormEntry[] {
  const slotsByName = new Map(Object.keys(fields).map((name): [string, FormField[]] => [name, []]));
  for (const slot of slots) slotsByName.get(slot.name)?.push(slot);
  const sent = new Map<FormField, FormEntry[1][]>();
  const added: FormEntry[] = [];
  for (const [name, named] of slotsByName) {
    if (named.length > 0) place(name, fields[name], named, sent);
    else for (const value of valuesOf(name, fields[name])) added.push([name, value]);
  }
  return slots
    .flatMap((slot) =>
      (sent.get(slot) ?? (slot.isSent ? [slot.value] : [])).map((value): FormEntry => [slot.name, value]),
    )
    .concat(added);
}
