import { createReadStream, statSync } from 'node:fs';
import { Project } from '../../crawler/executor/project.js';
import { Store } from '../../crawler/storage/store.js';
import { Importer, type LeftOut } from '../../tools/archive/import.js';
import { BrokenArchive, type RecordLocation } from '../../tools/archive/warc/read.js';
import { loadContext } from '../../tools/cache/open-store.js';
import { codeOf, messageOf, UsageError, WeirError } from '../../util/errors.js';
import { count, formatCount } from '../../util/printable.js';
import type { Arguments } from '../arguments.js';
import { pairsOf } from '../options.js';
import { say, shellWord } from '../terminal.js';

/** For a project that has no spider yet. */
const DEFAULT_SPIDER = 'imported';

function where({ record, offset }: RecordLocation): string {
  return `record ${record}, at byte ${offset}`;
}

async function onlySpider(): Promise<string> {
  const names = (await Project.around(process.cwd()).survey()).spiders.map(({ spider }) => spider.name);
  if (names.length > 1)
    throw new UsageError(`Say whose pages these are, with --spider and one of: ${names.join(', ')}.`);
  return names[0] ?? DEFAULT_SPIDER;
}

function checkFile(file: string): void {
  const stat = statSync(file, { throwIfNoEntry: false });
  if (stat === undefined) throw new UsageError(`There is no file called ${file}.`);
  if (stat.isDirectory()) throw new UsageError(`${file} is a folder. Name the WARC files in it.`);
}

function problemWith(file: string, error: unknown): string {
  if (error instanceof BrokenArchive) {
    if (error.place.record === 1 && error.url === undefined) return `Can't read ${file}: ${error.message}.`;
    const url = error.url === undefined ? '' : ` (${error.url})`;
    return `${file} breaks off in ${where(error.place)}${url}: ${error.message}. The records before it are kept.`;
  }
  if (error instanceof WeirError || codeOf(error) === undefined) throw error;
  return `Can't read ${file}: ${messageOf(error)}`;
}

export async function importPages(argv: Arguments<'cacheImport'>): Promise<void> {
  const files = argv.files.length === 0 && !process.stdin.isTTY ? ['-'] : argv.files;
  if (files.length === 0) throw new UsageError('Name the WARC files, or send one to standard input.');
  for (const file of files) if (file !== '-') checkFile(file);
  const name = argv.spider ?? (await onlySpider());
  const { settings, spider = name } = await loadContext(name, pairsOf('-s', argv.set));
  const store = new Store(settings.dataDir, settings.pageStore);
  try {
    let [title, leftOut] = ['', 0];
    const onLeftOut = (page: LeftOut): void => {
      say(`Left out ${page.url || 'a page'} (${title}, ${where(page)}): ${page.reason}.`);
      leftOut++;
      if (page.isDamage) process.exitCode = 1;
    };
    const importer = new Importer(store, spider, settings.maxBytes, onLeftOut, settings);
    for (const file of files) {
      title = file === '-' ? 'standard input' : file;
      await importer.read(file === '-' ? process.stdin : createReadStream(file)).catch((error: unknown) => {
        say(problemWith(title, error));
        process.exitCode = 1;
      });
    }
    const run = await importer.finish();
    if (run === undefined) throw new WeirError('No page was imported.');
    const notes = [
      ...(leftOut > 0 ? [`${formatCount(leftOut)} left out`] : []),
      ...(importer.superseded > 0
        ? [`${count(importer.superseded, 'capture')} gave way to a later one of the same URL`]
        : []),
    ];
    say(
      `Imported ${count(importer.pages, 'page')} as run ${run.id} of "${spider}"${notes.length > 0 ? ` (${notes.join(', ')})` : ''}.`,
    );
    say(`To run a callback on each: weir reparse ${shellWord(name)} --every-page parse`);
  } finally {
    await store.close();
  }
}
