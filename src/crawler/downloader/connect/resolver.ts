import dns from 'node:dns';
import { isIP } from 'node:net';
import { causeOf, faultOf } from '../faults.js';

/** Gives all the addresses of a name. */
export type Lookup = (name: string) => Promise<readonly string[]>;

const KEPT_MS = 60_000;
const MAX_KEPT = 10_000;

/** The system's resolver, which knows /etc/hosts and the search domains. */
export const systemLookup: Lookup = (name) =>
  new Promise((resolve, reject) => {
    dns.lookup(name, { all: true }, (error, found) => {
      if (error) reject(error);
      else resolve(found.map(({ address }) => address));
    });
  });

/** Remembers answers for a minute, because the system's resolver runs only two lookups at a time. */
export class Resolver {
  private readonly answers: Map<string, { readonly until: number; readonly addresses: Promise<string[]> }> = new Map();

  constructor(private readonly lookup: Lookup) {}

  /** At least one. IPv4 comes first, because an IPv6 route that leads nowhere is far more common than the reverse. */
  addressesOf(host: string): Promise<readonly string[]> {
    if (isIP(host) !== 0) return Promise.resolve([host]);
    const now = performance.now();
    const known = this.answers.get(host);
    if (known !== undefined && known.until > now) return known.addresses;
    if (this.answers.size >= MAX_KEPT) this.answers.clear();
    const addresses = this.ask(host);
    this.answers.set(host, { until: now + KEPT_MS, addresses });
    addresses.catch(() => this.answers.delete(host));
    return addresses;
  }

  private async ask(name: string): Promise<string[]> {
    const addresses = await this.lookup(name).catch((error: unknown) => {
      throw faultOf('dns', `could not look up ${name}: ${causeOf(error)}`);
    });
    if (addresses.length === 0) throw faultOf('dns', `could not look up ${name}: it has no address`);
    return addresses.toSorted((a, b) => isIP(a) - isIP(b));
  }
}
