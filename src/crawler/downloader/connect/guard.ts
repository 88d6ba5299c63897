import { setTimeout as sleep } from 'node:timers/promises';
import { faultOf } from '../faults.js';
import { type Endpoint, isWithin, kindOfAddress, withoutFinalDot } from './addresses.js';
import { HostList } from './host-list.js';
import type { Resolver } from './resolver.js';

/** Behind a proxy there may be no name server within reach. */
const PROXIED_LOOKUP_MS = 3000;

const LOCAL_DOMAINS = ['localhost', 'localdomain', 'local', 'internal', 'home.arpa'];

/** One that no public host can have. */
function isLocalName(host: string): boolean {
  return !withoutFinalDot(host).includes('.') || LOCAL_DOMAINS.some((domain) => isWithin(host, domain));
}

function blocked(why: string): Error {
  return faultOf('blocked', `${why}. To crawl it, add it to the allowPrivate setting`);
}

/** Keeps a page from steering the crawler into the network that it runs in. */
export class AddressGuard {
  private readonly allowed: HostList;

  constructor(
    allowPrivate: boolean | readonly string[],
    private readonly resolver: Resolver,
  ) {
    this.allowed = new HostList(typeof allowPrivate === 'boolean' ? (allowPrivate ? ['*'] : []) : allowPrivate);
  }

  /** The socket must go to one of these and never ask again, or a second answer could slip past (DNS rebinding). */
  async addressesOf(target: Endpoint, named: boolean): Promise<readonly string[]> {
    const addresses = await this.resolver.addressesOf(target.host);
    if (!this.trusts(target, named)) this.check(target, addresses);
    return addresses;
  }

  /** Gives the address that it checked, if any: a public-looking name that is unknown here is left to the proxy. */
  async checkForProxy(target: Endpoint, named: boolean): Promise<string | undefined> {
    // RFC 7686: an onion name must not reach a name server.
    if (this.trusts(target, named) || isWithin(target.host, 'onion')) return undefined;
    const addresses = await Promise.race([
      this.resolver.addressesOf(target.host).catch(() => []),
      sleep(PROXIED_LOOKUP_MS, [], { ref: false }),
    ]);
    if (addresses.length === 0 && isLocalName(target.host)) throw blocked(`${target.host} is a private network's name`);
    this.check(target, addresses);
    return addresses.at(0);
  }

  private trusts(target: Endpoint, named: boolean): boolean {
    return named || this.allowed.has(target);
  }

  private check({ host, port }: Endpoint, addresses: readonly string[]): void {
    for (const address of addresses) {
      const kind = kindOfAddress(address);
      if (kind === 'public' || this.allowed.has({ host: address, port })) continue;
      const subject = address === host ? `${host} is` : `${host} is at ${address},`;
      throw blocked(`${subject} a ${kind} address`);
    }
  }
}
