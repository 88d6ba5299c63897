import { pipeline } from 'node:stream/promises';
import type { RecordedRequest } from '../../crawler/storage/stored-pages.js';
import { exportWarc } from '../../tools/archive/export.js';
import { keptEveryPage } from '../../tools/cache/verify.js';
import { codeOf, messageOf, UsageError, WeirError } from '../../util/errors.js';
import { count } from '../../util/printable.js';
import type { Arguments } from '../arguments.js';
import { replaceFile } from '../replace-file.js';
import { say } from '../terminal.js';
import { withRuns } from './runs.js';

export async function exportPages(argv: Arguments<'cacheExport'>): Promise<void> {
  const { file } = argv;
  if (file === '-' && process.stdout.isTTY) throw new UsageError('An archive is binary. Name a file, or add a pipe.');
  await withRuns(argv, 'latest', async (store, runs) => {
    const complete = new Set<number>();
    for (const run of runs) {
      store.checkPagesOf(run);
      if (await keptEveryPage(store, run)) complete.add(run.id);
    }
    let pages = 0;
    const onPage = async ({ run, fingerprint, url }: RecordedRequest, isWritten: boolean): Promise<void> => {
      if (isWritten) {
        pages++;
        return;
      }
      const damage =
        (await store.cache.damageOf(run.id, fingerprint)) ?? (complete.has(run.id) && 'its record is gone');
      if (damage === false) return;
      say(`Left out ${url} of run ${run.id}: ${damage}.`);
      process.exitCode = 1;
    };
    const check = (): void => {
      if (pages === 0) throw new WeirError('There are no pages to export.');
    };
    const options = { isGzipped: !/\.warc$/i.test(file), keepsCookies: argv['keep-cookies'] === true, onPage };
    const bytes = exportWarc(store, runs, options);
    try {
      if (file === '-') await pipeline(bytes, process.stdout, { end: false }).then(check);
      else await replaceFile(file, (draft) => pipeline(bytes, draft).then(check));
    } catch (error) {
      if (codeOf(error) === 'EPIPE') return;
      throw error instanceof WeirError ? error : new WeirError(`Can't write ${file}: ${messageOf(error)}`);
    }
    const ids = runs.map(({ id }) => id).join(', ');
    say(
      `Exported ${count(pages, 'page')} of run${runs.length === 1 ? '' : 's'} ${ids}${file === '-' ? '' : ` to ${file}`}.`,
    );
  });
}
