/** Turns the names given to `-o` and `-O` into outputs, without touching any. */
import { fstatSync, lstatSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { isatty } from 'node:tty';
import { UsageError } from '../../util/errors.js';
import type { DestinationTarget } from './destination.js';
import type { Exporter } from './exporters/exporter.js';
import { cannotWrite } from './files.js';
import { chooseFormat, stripFormat } from './formats.js';
import type { OutputSettings } from './settings.js';

export interface FeedTarget {
  /** As the user wrote it, for messages. */
  readonly label: string;
  /** Absolute, with symbolic links followed. */
  readonly path: string;
  /** A pipe is anything that can be written only once, from start to end: a FIFO or a device too. */
  readonly kind: 'file' | 'pipe' | 'stdout';
  readonly mode: 'append' | 'replace';
  readonly format: Exporter;
  /** As it would be written after a colon. */
  readonly formatName: string;
  readonly isGzipped: boolean;
}

export type OutputPlan = readonly (FeedTarget | DestinationTarget)[];

/** A PostgreSQL URL that lacks a slash must not become a file's name, since it may hold a password. */
const URL_NAME = /^(?:[a-z][\w+.:-]+:\/\/|postgres(?:ql)?:.*[/@])/i;
const STDOUT_NAME = /^(?:-|\/dev\/stdout|\/dev\/fd\/1|\/proc\/self\/fd\/1)$/;
/** These lead to a file that the shell opened, which must not be replaced under it. */
const DESCRIPTOR_NAME = /^\/(?:dev\/stderr$|dev\/fd\/|proc\/self\/fd\/)/;

/** Follows links even to a file that doesn't exist yet, so that a rename replaces the file and never the link. */
function realPathOf(path: string): string {
  const entry = lstatSync(path, { throwIfNoEntry: false });
  if (statSync(path, { throwIfNoEntry: false }) !== undefined) return realpathSync.native(path);
  const folder = realPathOf(dirname(path));
  if (entry === undefined) return join(folder, basename(path));
  const linked = readlinkSync(path);
  return realPathOf(isAbsolute(linked) ? linked : folder + sep + linked);
}

function identityOf({ dev, ino }: Stats): string {
  return `${dev}:${ino}`;
}

/** Two names of one place have the same identity. */
function locate(name: string): Pick<FeedTarget, 'kind' | 'path'> & { identity: string } {
  const stdout = { kind: 'stdout', path: '-', identity: '-' } as const;
  if (STDOUT_NAME.test(name)) return stdout;
  const stats = statSync(name, { throwIfNoEntry: false });
  if (stats?.isDirectory() === true) throw new UsageError(`${name} is a folder. Name a file in it.`);
  if (stats === undefined) {
    const path = realPathOf(name);
    return { kind: 'file', path, identity: path };
  }
  const identity = identityOf(stats);
  if (!stats.isCharacterDevice() && identity === identityOf(fstatSync(1))) return stdout;
  const isFile = stats.isFile() && !DESCRIPTOR_NAME.test(name);
  return isFile ? { kind: 'file', path: realPathOf(name), identity } : { kind: 'pipe', path: resolve(name), identity };
}

async function planOne(
  written: string,
  mode: FeedTarget['mode'],
  settings: OutputSettings,
): Promise<OutputPlan[number] & { identity: string }> {
  if (URL_NAME.test(written)) {
    const target = await (await import('./plan-destination.js')).planUrl(written, mode, settings);
    return { ...target, identity: target.path };
  }
  const name = stripFormat(written);
  if (name === '') throw new UsageError('An output needs the name of a file, or - for standard output.');
  let place: ReturnType<typeof locate>;
  try {
    place = locate(name);
  } catch (error) {
    throw cannotWrite(name, error);
  }
  const label = place.kind === 'stdout' ? 'standard output' : name;
  const { formatName, isGzipped, isText, load } = chooseFormat(written, place.kind !== 'file');
  if (load === undefined) {
    const destination = (await import('./plan-destination.js')).openSqlite(place.path, mode);
    return { ...place, kind: 'destination', label, mode, formatName, destination };
  }
  if (!isText && place.kind === 'stdout' && isatty(1))
    throw new UsageError(`${written} isn't text, and standard output is a terminal. Send it to a file or a pipe.`);
  return { ...place, label, mode, format: await load(settings), formatName, isGzipped };
}

export async function planOutputs(
  named: Readonly<Record<FeedTarget['mode'], readonly string[]>>,
  settings: OutputSettings,
): Promise<OutputPlan> {
  const targets = new Map<string, OutputPlan[number]>();
  for (const mode of ['append', 'replace'] as const) {
    for (const written of named[mode]) {
      const { identity, ...target } = await planOne(written, mode, settings);
      const earlier = targets.get(identity)?.label;
      if (earlier === target.label) throw new UsageError(`Two outputs go to ${earlier}. Name it once.`);
      if (earlier !== undefined)
        throw new UsageError(`${earlier} and ${target.label} are the same file. Name it once.`);
      targets.set(identity, target);
    }
  }
  return [...targets.values()];
}
