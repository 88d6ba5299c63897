/** The files and the report of `weir fix-text`. */
import { fstatSync, type Stats, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { extname } from 'node:path';
import { PassThrough, pipeline as connect, type Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { encodingOfOption } from '../document/encoding/labels.js';
import { NotText } from '../document/encoding/text-file.js';
import { excerptsOfChange } from '../tools/audit/excerpt.js';
import type { LineFormat } from '../tools/fix-text/lines.js';
import { FileRepair } from '../tools/fix-text/stream.js';
import { codeOf, messageOf, UsageError, WeirError } from '../util/errors.js';
import { count, formatCount } from '../util/printable.js';
import type { Arguments } from './arguments.js';
import { replaceFile } from './replace-file.js';
import { say } from './terminal.js';

const REPAIRS_SHOWN = 10;
const GZIP = /\.gz$/i;
const FORMATS_BY_EXTENSION: Readonly<Partial<Record<string, LineFormat>>> = {
  '.jsonl': 'jsonl',
  '.ndjson': 'jsonl',
  '.jl': 'jsonl',
  '.json': 'json',
  '.csv': 'csv',
  '.tsv': 'csv',
};

/** yargs gives a lone `-` as an empty string. */
function pathOf(argument: string | undefined): string | null {
  return argument === undefined || argument === '' || argument === '-' ? null : argument;
}

async function openInput(path: string | null): Promise<{ stream: Readable; stats: Stats }> {
  if (path === null) {
    if (process.stdin.isTTY) throw new UsageError('Name a file, or pipe one in.\nSee weir fix-text --help.');
    return { stream: process.stdin, stats: fstatSync(process.stdin.fd) };
  }
  const file = await open(path).catch((error: NodeJS.ErrnoException) => {
    throw new UsageError(`Can't read ${path}: ${error.code === 'ENOENT' ? 'there is no such file.' : error.message}`);
  });
  const stats = await file.stat();
  if (stats.isDirectory()) throw new UsageError(`Can't read ${path}: it is a folder.`);
  const stream = file.createReadStream();
  // A failure on either side reaches whoever reads the result.
  return { stream: GZIP.test(path) ? connect(stream, createGunzip(), () => {}) : stream, stats };
}

async function writeToStandardOutput(chunks: AsyncIterable<Buffer>, input: Stats): Promise<void> {
  const output = fstatSync(process.stdout.fd);
  if (output.isFile() && output.ino === input.ino && output.dev === input.dev)
    throw new UsageError('Standard output is the input file. To repair a file in place, name it with -O.');
  await pipeline(chunks, process.stdout, { end: false });
}

async function writeToFile(chunks: AsyncIterable<Buffer>, path: string, mayReplace: boolean): Promise<void> {
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing?.isDirectory() === true) throw new UsageError(`Can't write ${path}: it is a folder.`);
  if (existing?.isFile() === true && existing.size > 0 && !mayReplace)
    throw new UsageError(`${path} exists. To replace it, use -O in place of -o.`);
  await replaceFile(path, (file) => pipeline(chunks, GZIP.test(path) ? createGzip() : new PassThrough(), file));
}

function report(repair: FileRepair, isVerbose: boolean): void {
  const { lines, repairedLines, repairedValues, unread } = repair;
  if (!isVerbose && repairedValues > REPAIRS_SHOWN) say('  … (--verbose shows every repair)');
  say(`Repaired ${count(repairedValues, 'value')}, on ${formatCount(repairedLines)} of ${count(lines, 'line')}.`);
  if (unread.lines === 0) return;
  const likely = repair.likelyEncoding;
  say(`Copied ${count(unread.lines, 'line')} unread, for bytes that are not UTF-8. The first is line ${unread.first}.`);
  if (likely !== 'utf-8') say(`If the file was saved as ${likely}, add --encoding ${likely} to convert and repair it.`);
}

export async function runFixText(argv: Arguments<'fixText'>): Promise<void> {
  const source = pathOf(argv.file);
  const target = pathOf(argv.overwrite ?? argv.output);
  const encoding = encodingOfOption('--encoding', argv.encoding);
  const repair: FileRepair = new FileRepair({
    format: argv.format ?? FORMATS_BY_EXTENSION[extname(source?.replace(GZIP, '') ?? '').toLowerCase()],
    encoding: encoding === null || encoding === 'utf-8' ? undefined : encoding,
    onRepair(line, before, after) {
      if (argv.verbose || repair.repairedValues <= REPAIRS_SHOWN)
        say(`  line ${line}: ${excerptsOfChange(before, after).join('  →  ')}`);
    },
  });
  const { stream, stats } = await openInput(source);
  try {
    const chunks = repair.run(stream);
    await (target === null
      ? writeToStandardOutput(chunks, stats)
      : writeToFile(chunks, target, argv.overwrite !== undefined));
  } catch (error) {
    if (error instanceof NotText) throw new UsageError(`Can't read ${source ?? 'standard input'}: ${error.message}`);
    if (error instanceof WeirError) throw error;
    if (codeOf(error) === 'EPIPE') return;
    throw new WeirError(
      `Can't repair ${source ?? 'standard input'} into ${target ?? 'standard output'}: ${messageOf(error)}`,
    );
  } finally {
    stream.destroy();
  }
  report(repair, argv.verbose);
}
