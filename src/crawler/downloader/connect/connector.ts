import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import { causeOf, faultOf } from '../faults.js';
import type { Connection } from '../http/connection.js';
import { ForwardedConnection } from '../http/forwarded.js';
import { Http1Connection } from '../http/http1.js';
import { Http2Connection } from '../http/http2.js';
import type { DownloadSettings } from '../settings.js';
import { authorityOf, type Endpoint, endpointOf } from './addresses.js';
import { AddressGuard } from './guard.js';
import { type ProxyChoice, proxyChoice, type ProxyServer } from './proxies.js';
import { type Lookup, Resolver } from './resolver.js';
import { TlsClient } from './tls.js';
import { httpTunnel, socksTunnel } from './tunnels.js';

/** Before the next address of a host is tried. Node's 250 ms gives up on servers that are merely far away. */
const ADDRESS_ATTEMPT_MS = 2500;

/** What a downloader takes from the machine that it runs on. */
export interface Surroundings {
  readonly lookup: Lookup;
  readonly environment: NodeJS.ProcessEnv;
}

/** One exchange's attempt to get a connection. */
export interface Dial {
  readonly url: URL;
  readonly named: boolean;
  /** Closes whatever has been opened so far. */
  readonly signal: AbortSignal;
  /** Hears what is being waited for, in words that follow "while". */
  readonly onStep: (step: string) => void;
}

/** Opens connections: DNS, the guard, the proxy, TLS. */
export class Connector {
  /** The origins that have answered HTTP/2 with HTTP_1_1_REQUIRED. */
  readonly http1Only: Set<string> = new Set();
  private readonly resolver: Resolver;
  private readonly guard: AddressGuard;
  private readonly proxyFor: ProxyChoice;
  private readonly tls: TlsClient;

  constructor(
    private readonly settings: DownloadSettings,
    { lookup, environment }: Surroundings,
  ) {
    this.resolver = new Resolver(lookup);
    this.guard = new AddressGuard(settings.allowPrivate, this.resolver);
    this.proxyFor = proxyChoice(settings.proxy, environment);
    this.tls = new TlsClient(settings);
  }

  async connect(dial: Dial): Promise<Connection> {
    const { url, named, onStep } = dial;
    const target = endpointOf(url);
    const proxy = this.proxyFor(url);
    onStep(`looking up ${target.host}`);
    if (proxy === undefined)
      return this.speak(await open(target, await this.guard.addressesOf(target, named), dial), dial);

    const checked = await this.guard.checkForProxy(target, named);
    const socket = await this.openProxy(proxy, dial);
    if (!proxy.isSocks && url.protocol === 'http:') return new ForwardedConnection(socket, url.origin, proxy);
    onStep(`waiting for the proxy at ${authorityOf(proxy)}`);
    // The schemes that end in a letter, socks5h and socks4a, ask that the proxy be given the name.
    const host = /\d:$/.test(proxy.url.protocol) ? (checked ?? target.host) : target.host;
    try {
      if (proxy.isSocks) await socksTunnel(socket, proxy, { ...target, host }, this.settings.timeoutMs);
      else await httpTunnel(socket, proxy, target);
    } catch (error) {
      socket.destroy();
      throw error;
    }
    return this.speak(socket, dial);
  }

  /** The user named the proxy, so it passes no guard. */
  private async openProxy(proxy: ProxyServer, dial: Dial): Promise<Socket> {
    dial.onStep(`looking up the proxy ${proxy.host}`);
    const socket = await open(proxy, await this.resolver.addressesOf(proxy.host), dial, 'proxy');
    return proxy.url.protocol === 'https:' ? this.tls.secure(socket, proxy.host, ['http/1.1']) : socket;
  }

  private async speak(socket: Socket, { url, onStep }: Dial): Promise<Connection> {
    if (url.protocol === 'http:') return new Http1Connection(socket);
    onStep('setting up TLS');
    const protocols = this.settings.http2 && !this.http1Only.has(url.origin) ? ['h2', 'http/1.1'] : ['http/1.1'];
    const secured = await this.tls.secure(socket, endpointOf(url).host, protocols);
    return secured.alpnProtocol === 'h2' ? new Http2Connection(secured, url.origin) : new Http1Connection(secured);
  }
}

async function open(
  { host, port }: Endpoint,
  addresses: readonly string[],
  { signal, onStep }: Dial,
  code: 'connect' | 'proxy' = 'connect',
): Promise<Socket> {
  signal.throwIfAborted();
  const peer = `${code === 'proxy' ? 'the proxy at ' : ''}${authorityOf({ host, port })}`;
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
