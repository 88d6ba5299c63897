import { setImmediate } from 'node:timers/promises';

/** An event grows no longer than this, unless one message does. */
const MOST_CHARACTERS = 2 ** 20;

/** Gathers messages while the last ones are on their way, since each event costs the coordinator more than a message. */
export class Outbox {
  private open: { readonly parts: string[]; length: number; readonly sent: Promise<void> } | undefined;
  private last: Promise<void> = Promise.resolve();

  /** `publish` gets a JSON array, and doesn't throw. */
  constructor(private readonly publish: (json: string) => Promise<void>) {}

  /** Resolves once Redis has answered. */
  add(message: unknown): Promise<void> {
    const json = JSON.stringify(message);
    if (this.open === undefined || this.open.length + json.length > MOST_CHARACTERS) {
      const parts: string[] = [];
      this.last = Promise.all([this.last, setImmediate()]).then(() => {
        if (this.open?.parts === parts) this.open = undefined;
        return this.publish(`[${parts.join()}]`);
      });
      this.open = { parts, length: 0, sent: this.last };
    }
    this.open.parts.push(json);
    this.open.length += json.length;
    return this.open.sent;
  }
}
