/** A thread with its own copy of the spider. It reads and decompresses its own pages. */
import { openOnWorker } from '../engine/lifecycle.js';
import { spinMessage } from '../engine/main-watchdog.js';
import { Project, spidersIn } from '../executor/project.js';
import { FieldWatch } from '../executor/thread-fields.js';
import { serveTasks, type TaskServer } from '../executor/thread-server.js';
import { openPages } from '../storage/pages.js';
import type { WorkerSetup } from './executors.js';
import { encodeOutput, type EncodedOutput } from './output-codec.js';
import { performWith, type Task } from './task.js';

type Server = TaskServer<Task, EncodedOutput | null, string[]>;

await serveTasks(async (setup: WorkerSetup, tell): Promise<Server> => {
  const { file, name, args, hasPageStore } = setup;
  const loaded = (await spidersIn(file)).find(({ spider }) => spider.name === name);
  if (loaded === undefined) throw new Error(`${file} no longer has a spider called "${name}"`);
  const own = hasPageStore ? await Project.around(process.cwd()).settingsFor(loaded.spider, {}) : undefined;
  const settings = { ...setup.settings, pageStore: own?.pageStore ?? null };
  const closeSpider = await openOnWorker({ loaded, args, settings }, 'reparse', {
    onNote: (note) => tell({ note }),
    onSpin: (spin) => tell({ note: spinMessage(spin, 'reparse'), isFatal: true }),
  });
  const pages = openPages(settings.dataDir, 'read', settings.pageStore);
  const perform = performWith(loaded, settings, pages.cache);
  const fields = new FieldWatch(loaded.spider);
  return {
    async perform(task) {
      const outcome = await perform(task);
      fields.count();
      return outcome && encodeOutput(outcome);
    },
    async close() {
      const changed = fields.look();
      await closeSpider().finally(() => pages.close());
      return changed;
    },
  };
});
