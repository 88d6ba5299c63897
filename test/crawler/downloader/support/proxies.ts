/** Proxies that connect to 127.0.0.1 whatever host they are asked for, and note that host. */
import { once } from 'node:events';
import net from 'node:net';
import tls from 'node:tls';
import { listen } from './servers.js';

function relay(client, port, first = '') {
  const upstream = net.connect(port, '127.0.0.1').on('error', () => client.destroy());
  client.on('close', () => upstream.destroy());
  upstream.write(first, 'latin1');
  client.pipe(upstream).pipe(client);
}

export async function httpProxy({ login, refusal, secure } = {}) {
  const asked = [];
  const onSocket = (client) =>
    client
      .on('error', () => {})
      .once('data', (data) => {
        const request = data.toString('latin1');
        const [method, target] = request.split(' ');
        asked.push(`${method} ${target}`);
        if (login && !request.includes(`proxy-authorization: Basic ${btoa(login)}\r\n`))
          return client.end('HTTP/1.1 407 Who are you\r\nContent-Length: 0\r\n\r\n');
        if (refusal !== undefined) return client.end(refusal);
        if (method !== 'CONNECT') return relay(client, new URL(target).port, request);
        client.write('HTTP/1.0 200 Connected\nVia : test\n\n');
        return relay(client, target.split(':').at(-1));
      });
  const { port } = await listen(secure ? tls.createServer(secure, onSocket) : net.createServer(onSocket));
  return { address: `127.0.0.1:${port}`, asked };
}

export async function socksProxy({ login } = {}) {
  const asked = [];
  const server = net.createServer(async (client) => {
    const reply = async (...answer) => {
      client.write(Buffer.from(answer));
      return (await once(client, 'data'))[0];
    };
    const [hello] = await once(client, 'data');
    if (hello[0] === 4) {
      asked.push(hello[4] === 0 ? hello.toString('latin1', 8).split('\0')[1] : hello.subarray(4, 8).join('.'));
      client.write(Buffer.from([0, 0x5a, 0, 0, 0, 0, 0, 0]));
      return relay(client, hello.readUInt16BE(2));
    }
    if (login) {
      const given = await reply(5, 2);
      const pair = `${given.toString('utf8', 2, 2 + given[1])}:${given.toString('utf8', 3 + given[1])}`;
      if (pair !== login) return client.end(Buffer.from([1, 1]));
    }
    const request = await reply(login ? 1 : 5, 0);
    asked.push(request[3] === 3 ? request.toString('latin1', 5, 5 + request[4]) : request.subarray(4, -2).join('.'));
    client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    return relay(client, request.readUInt16BE(request.length - 2));
  });
  const { port } = await listen(server);
  return { address: `127.0.0.1:${port}`, asked };
}
