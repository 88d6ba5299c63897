import { type Connect, declarationsOf } from '../../engine/job.js';
import { manifestOf } from '../../executor/manifest.js';
import type { LoadedSpider } from '../../executor/project.js';
import { parseAddress } from '../address.js';
import { Link } from '../link.js';
import { checkFitForCluster, sharedSettings } from '../settings.js';
import { ClusterRemote } from './remote.js';
import { CoordinatorSession } from './session.js';

/** Makes a run the coordinator of the workers at a Redis URL. Call it as soon as the spider is loaded. */
export async function connectorFor(url: string, loaded: LoadedSpider): Promise<Connect> {
  const address = parseAddress(url);
  checkFitForCluster(loaded);
  const manifest = await manifestOf(loaded.file);
  return async (job, kind) => {
    const { args, settings, signals } = job;
    // A mistake in the spider must not reach the workers.
    declarationsOf(loaded, settings);
    const onNote = (line: string): void => void signals.emit('note', line);
    const offer = { kind, manifest, args, settings: sharedSettings(settings) };
    const link = await Link.open(address, settings.ca, onNote);
    try {
      const session = new CoordinatorSession(link, loaded.spider.name, offer, onNote);
      await session.open();
      return new ClusterRemote(job, link, session);
    } catch (error) {
      link.close();
      throw error;
    }
  };
}
