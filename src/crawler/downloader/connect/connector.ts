import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import { blameProxy, causeOf, DownloadError, faultOf } from '../faults.js';
import type { DownloadSettings } from '../settings.js';
import { formatAuthority, type Endpoint, endpointOf } from './addresses.js';
import { AddressGuard } from './guard.js';
import { isForwarded, type ProxyServer } from './proxies.js';
import { type Lookup, Resolver } from './resolver.js';
import { TlsClient } from './tls.js';
import { httpTunnel, socksTunnel } from './tunnels.js';

/** Before the next address of a host is tried. Node's 250 ms gives up on servers that are merely far away. */
const ADDRESS_ATTEMPT_MS = 2500;

/** One exchange's attempt to get a connection. */
export interface Dial {
  readonly url: URL;
  readonly named: boolean;
  readonly proxy: ProxyServer | undefined;
  /** Closes whatever has been opened so far. It is aborted if the attempt fails, too. */
  readonly signal: AbortSignal;
  /** Hears what is being waited for, in words that follow "while". */
  readonly onStep: (step: string) => void;
}

/** Opens connections: DNS, the guard, the proxy, TLS. */
export class Connector {
  private readonly resolver: Resolver;
  private readonly guard: AddressGuard;
  private readonly tls: TlsClient;

  constructor(
    private readonly settings: DownloadSettings,
    lookup: Lookup,
  ) {
    this.resolver = new Resolver(lookup);
    this.guard = new AddressGuard(settings.allowPrivate, this.resolver);
    this.tls = new TlsClient(settings);
  }

  /** `protocols` are offered to an https server. */
  async connect(dial: Dial, protocols: string[]): Promise<Socket> {
    const { url, named, proxy, onStep } = dial;
    const target = endpointOf(url);
    onStep(`looking up ${target.host}`);
    const socket = await (proxy === undefined
      ? open(target, await this.guard.addressesOf(target, named), dial)
      : this.openProxy(proxy, target, dial));
    if (url.protocol === 'http:') return socket;
    onStep('setting up TLS');
    return this.tls.secure(socket, target.host, protocols);
  }

  /** The user named the proxy, so it passes no guard. */
  private async reachProxy(proxy: ProxyServer, dial: Dial): Promise<Socket> {
    dial.onStep(`looking up the proxy ${proxy.host}`);
    const socket = await open(proxy, await this.resolver.addressesOf(proxy.host), dial, 'proxy');
    return proxy.url.protocol === 'https:' ? this.tls.secure(socket, proxy.host, ['http/1.1']) : socket;
  }

  private async openProxy(proxy: ProxyServer, target: Endpoint, dial: Dial): Promise<Socket> {
    const { url, named, onStep } = dial;
    const checked = await this.guard.checkForProxy(target, named);
    const socket = await this.reachProxy(proxy, dial).catch((error: unknown) => {
      throw error instanceof DownloadError ? blameProxy(error) : error;
    });
    if (isForwarded(url, proxy)) return socket;
    onStep(`waiting for the proxy at ${formatAuthority(proxy)}`);
    // The schemes that end in a letter, socks5h and socks4a, ask that the proxy be given the name.
    const host = /\d:$/.test(proxy.url.protocol) ? (checked ?? target.host) : target.host;
    if (proxy.isSocks) await socksTunnel(socket, proxy, { ...target, host }, this.settings.timeoutMs);
    else await httpTunnel(socket, proxy, target);
    return socket;
  }
}

async function open(
  { host, port }: Endpoint,
  addresses: readonly string[],
  { signal, onStep }: Dial,
  code: 'connect' | 'proxy' = 'connect',
): Promise<Socket> {
  signal.throwIfAborted();
  const peer = `${code === 'proxy' ? 'the proxy at ' : ''}${formatAuthority({ host, port })}`;
  onStep(`connecting to ${peer}`);
  const answers = addresses.map((address) => ({ address, family: isIP(address) }));
  try {
    const socket = connect({
      host,
      port,
      lookup: (_name, _options, callback) => process.nextTick(callback, null, answers),
      autoSelectFamily: true,
      autoSelectFamilyAttemptTimeout: ADDRESS_ATTEMPT_MS,
      noDelay: true,
      signal,
    });
    // Between two steps nobody else listens. The next step finds the socket closed.
    socket.on('error', () => {});
    await once(socket, 'connect');
    return socket;
  } catch (error) {
    throw faultOf(code, `could not connect to ${peer}: ${causeOf(error)}`);
  }
}
