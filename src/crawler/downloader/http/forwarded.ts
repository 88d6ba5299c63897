import type { Socket } from 'node:net';
import type { ProxyServer } from '../connect/proxies.js';
import { credentialsRefused, proxyHeaders } from '../connect/tunnels.js';
import type { Outgoing, Receiver } from './connection.js';
import { Http1Connection } from './http1.js';

/** Plain HTTP through an HTTP proxy, which is given whole URLs: most allow a tunnel to port 443 only. */
export class ForwardedConnection extends Http1Connection {
  constructor(
    socket: Socket,
    private readonly origin: string,
    private readonly proxy: ProxyServer,
  ) {
    super(socket);
  }

  override send(request: Outgoing, receiver: Receiver): () => void {
    const headers = { ...request.headers, ...proxyHeaders(this.proxy) };
    return super.send(
      { ...request, path: this.origin + request.path, headers },
      {
        onSend: () => receiver.onSend(),
        onHead: (head, length) => {
          if (head.status === 407) receiver.onError(credentialsRefused(this.proxy));
          else receiver.onHead(head, length);
        },
        onData: (bytes) => receiver.onData(bytes),
        onEnd: () => receiver.onEnd(),
        onError: (error) => receiver.onError(error),
      },
    );
  }
}
