import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { messageOf, WeirError } from '../../util/errors.js';
import { routeOnDay } from './days.js';
import { redesign } from './redesign.js';

const LOOPBACK = '127.0.0.1';

export interface PracticeSite {
  /** The home page. */
  readonly url: string;
  close(): Promise<void>;
}

interface PracticeOptions {
  readonly port: number;
  readonly products: number;
  readonly day?: number;
  readonly isRedesigned?: boolean;
}

async function answer(
  request: IncomingMessage,
  response: ServerResponse,
  { products, day = 1, isRedesigned }: PracticeOptions,
): Promise<void> {
  const { method = 'GET', headers } = request;
  const url = new URL(request.url ?? '/', `http://${headers.host ?? LOOPBACK}`);
  const usual = routeOnDay(
    {
      method,
      url,
      cookies: headers.cookie ?? '',
      accept: headers.accept ?? '',
      body: method === 'POST' ? await text(request) : '',
    },
    products,
    day,
  );
  const reply = isRedesigned === true ? redesign(url, usual, products) : usual;
  const { etag }: { etag?: string } = reply.headers;
  if (etag !== undefined && etag === headers['if-none-match']) return void response.writeHead(304, { etag }).end();
  response
    .writeHead(reply.status, { ...reply.headers, 'content-length': Buffer.byteLength(reply.body) })
    .end(reply.body);
}

/** Serves the practice shop on loopback. Port 0 takes any free one. */
export async function servePracticeSite(options: PracticeOptions): Promise<PracticeSite> {
  const { port } = options;
  const server = createServer((request, response) => {
    answer(request, response, options).catch(() => response.writeHead(400).end());
  });
  await once(server.listen(port, LOOPBACK), 'listening').catch((error: unknown) => {
    throw new WeirError(`Can't serve on port ${port}: ${messageOf(error)}. Choose another with --port.`);
  });
  const address = server.address();
  return {
    url: `http://${LOOPBACK}:${typeof address === 'object' ? address?.port : port}/`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
