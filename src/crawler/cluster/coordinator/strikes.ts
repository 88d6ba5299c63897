import { CRASHES_ALONE_BEFORE_GIVING_UP, CRASHES_BEFORE_ISOLATION } from '../../executor/quarantine.js';
import { FetchError } from '../../model/queued-request.js';

/** Finds the page that kills workers, by the rule that finds the page that kills a process. */
export class Strikes {
  private inCompany: number = 0;
  private alone: number = 0;

  get mustRunAlone(): boolean {
    return this.inCompany >= CRASHES_BEFORE_ISOLATION || this.alone > 0;
  }

  /** Throws once the page is to be given up. */
  add(cause: string, isToBlame: boolean): void {
    if (isToBlame) this.alone++;
    else this.inCompany++;
    if (this.alone < CRASHES_ALONE_BEFORE_GIVING_UP) return;
    const message = `workers failed ${this.inCompany + this.alone} times on this page. The last time, ${cause}`;
    throw new FetchError('crash', message, 'a worker died');
  }
}
