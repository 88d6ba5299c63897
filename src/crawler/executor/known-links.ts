/**
 * Keeps a site's menu from travelling with each of its pages. A link that reaches the engine although the run has it is
 * announced to the threads or workers, which then only count it. An announcement that is lost costs only time.
 */
import { RecentMap } from '../../util/recent-map.js';
import type { LinkTest } from '../model/executor.js';
import type { JobState } from '../model/job-state.js';

const RECENT_LINKS = 16_384;
const GATHER_MS = 20;
/** Of one announcement. A link that doesn't fit will come again. */
const MOST_CHARACTERS = 256 * 1024;

type Announcement = readonly (readonly [url: string, callback: string])[];

/** A link that is too deep is counted as that, and one that inherits a session or a login is another request. */
export function buildLinkTest(known: Pick<JobState, 'hasRecentLink'>, maxDepth: number | null): LinkTest {
  return (url, callback, { depth, session, login }) =>
    depth < (maxDepth ?? Infinity) &&
    session === undefined &&
    login === undefined &&
    known.hasRecentLink(url, callback);
}

export class LinkAnnouncer {
  /** The callback of each URL. */
  private readonly links: Map<string, string> = new Map();
  private characters: number = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly send: (json: string) => void) {}

  /** The same test, which also announces the links that pass it. */
  watch(isKnown: LinkTest | undefined): LinkTest | undefined {
    return isKnown && ((url, callback, parent) => isKnown(url, callback, parent) && this.add(url, callback));
  }

  /** Nothing more is sent. */
  close(): void {
    clearTimeout(this.timer);
    this.characters = Infinity;
  }

  private add(url: string, callback: string): true {
    if (this.characters + url.length > MOST_CHARACTERS || this.links.has(url)) return true;
    this.links.set(url, callback);
    this.characters += url.length;
    this.timer ??= setTimeout(() => this.flush(), GATHER_MS).unref();
    return true;
  }

  private flush(): void {
    this.send(JSON.stringify([...this.links] satisfies Announcement));
    this.links.clear();
    this.characters = 0;
    this.timer = undefined;
  }
}

/** What a thread or a worker has heard lately, in one run. */
export class AnnouncedLinks {
  private readonly recent: RecentMap<string> = new RecentMap(RECENT_LINKS);

  hear(json: string): void {
    for (const [url, callback] of JSON.parse(json) as Announcement) this.recent.set(url, callback);
  }

  hasRecentLink(url: string, callback: string): boolean {
    return this.recent.get(url) === callback;
  }
}
