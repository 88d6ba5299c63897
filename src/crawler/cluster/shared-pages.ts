/** With a `pageStore` that both can reach, a worker writes bodies there itself, and the coordinator never sees them. */
import { messageOf } from '../../util/errors.js';
import type { StoredResponse } from '../model/response.js';
import { BodyStore } from '../storage/body-store.js';
import { OutsideKeyv } from '../storage/outside-keyv.js';
import type { PageStore } from '../storage/settings.js';
import { nameSite } from '../storage/site-dictionaries.js';

/** Its value is the coordinator's session. A store with the same address, such as localhost, may be another one. */
export function sessionKey(spider: string): string {
  return `cluster:${spider}`;
}

export interface SharedPagesParts {
  /** As this machine has it. */
  readonly pageStore: PageStore | null;
  readonly storeId: string;
  readonly spider: string;
  readonly session: string;
  readonly onNote: (line: string) => void;
}

/** A worker's way to its coordinator's page store. Where there is none, bodies go through Redis. */
export class SharedPages {
  private readonly keyv: OutsideKeyv | undefined;
  private bodies: BodyStore | undefined;

  constructor(private readonly parts: SharedPagesParts) {
    this.keyv = parts.pageStore === null ? undefined : new OutsideKeyv(parts.storeId, parts.pageStore);
  }

  async open(): Promise<void> {
    const { keyv, parts } = this;
    try {
      const session = await keyv?.get(sessionKey(parts.spider));
      if (keyv !== undefined && session?.toString() === parts.session) this.bodies = new BodyStore(keyv);
      else this.giveUp("Its pageStore is not the coordinator's");
    } catch (error) {
      this.giveUp(messageOf(error));
    }
  }

  /** Tells whether the body is stored. */
  async put(hash: string, response: StoredResponse): Promise<boolean> {
    if (this.bodies === undefined) return false;
    try {
      await this.bodies.put(hash, response.body, nameSite(response));
      return true;
    } catch (error) {
      if (this.bodies !== undefined) this.giveUp(messageOf(error));
      return false;
    }
  }

  async close(): Promise<void> {
    this.bodies = undefined;
    await this.keyv?.close();
  }

  private giveUp(cause: string): void {
    this.bodies = undefined;
    this.parts.onNote(`${cause.replace(/\.$/, '')}. It sends its pages through Redis instead.`);
  }
}
