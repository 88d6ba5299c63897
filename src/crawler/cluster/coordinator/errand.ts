import type { TaskProgress, Work } from '../protocol.js';

/** A download that began any later would act on old news of its host, such as a pause that it has asked for since. */
const DOWNLOAD_START_MS = 1000;
const CALL_START_MS = 4000;

export type News =
  | Exclude<TaskProgress, { kind: 'taken' }>
  /** Its worker fell silent, and may have done any part of it. */
  | { readonly kind: 'lost'; readonly cause: string }
  /** Its worker did no more of it than it reported. */
  | { readonly kind: 'returned' }
  /** The run is stopping, or the host's turn is no longer good. */
  | { readonly kind: 'withdrawn' };

/** A piece of work, on its way to a worker and back. */
export class Errand {
  /** How long its worker has to begin it. */
  allowanceMs: number;
  /** True until the response has come. */
  holdsLease: boolean;
  private readonly unread: News[] = [];
  private reader: ((news: News) => void) | undefined;

  constructor(
    readonly work: Work,
    /** It is suspected of killing workers, and must have one to itself. */
    readonly isAlone: boolean,
    readonly isStillDue: () => boolean = () => true,
  ) {
    this.holdsLease = 'order' in work;
    this.allowanceMs = this.holdsLease ? DOWNLOAD_START_MS : CALL_START_MS;
  }

  tell(news: News): void {
    if (news.kind === 'page') this.holdsLease = false;
    const { reader } = this;
    this.reader = undefined;
    if (reader === undefined) this.unread.push(news);
    else reader(news);
  }

  next(): Promise<News> {
    const news = this.unread.shift();
    return news === undefined ? new Promise((resolve) => (this.reader = resolve)) : Promise.resolve(news);
  }
}
