/** A PostgreSQL server of its own, on loopback, that asks for a password. The benchmark uses it too. */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import pg from 'pg';

export const PASSWORD = 'sw0rdf1sh-pa55';

/** Debian keeps the server off the PATH. */
const DEBIAN = '/usr/lib/postgresql';
const debianFolders = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, 'bin')) : [];
export const POSTGRES_BIN = [...debianFolders, ...process.env.PATH.split(delimiter)].find((folder) =>
  existsSync(join(folder, 'initdb')),
);

export async function startPostgres(settings = {}) {
  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const folder = mkdtempSync(join(tmpdir(), 'weir-postgres-'));
  // The server refuses to run as root, and 65534 is nobody.
  const user = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : {};
  if (user.uid !== undefined) chownSync(folder, user.uid, user.gid);
  writeFileSync(join(folder, 'password'), PASSWORD, { mode: 0o644 });
  const options = { ...user, cwd: folder };
  const initdb = '-D data -U weir -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync';
  execFileSync(join(POSTGRES_BIN, 'initdb'), initdb.split(' '), options);
  const all = { listen_addresses: '127.0.0.1', port, unix_socket_directories: folder, ...settings };
  const args = ['-D', 'data', ...Object.entries(all).flatMap(([name, value]) => ['-c', `${name}=${value}`])];
  let server;
  let databases = 0;
  const url = (database, login = `weir:${PASSWORD}`) => `postgres://${login}@127.0.0.1:${port}/${database}`;

  async function start() {
    server = spawn(join(POSTGRES_BIN, 'postgres'), args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
    let log = '';
    await new Promise((resolve, reject) => {
      server.stderr.on('data', (text) => (log = log.slice(-2000) + text).includes('ready to accept') && resolve(log));
      server.on('exit', () => reject(new Error(`postgres ended: ${log}`)));
    });
  }

  /** SIGQUIT is the immediate shutdown, after which the server recovers as from a crash. */
  async function stop() {
    if (server.kill('SIGQUIT')) await once(server, 'exit');
  }

  async function connect(database) {
    const types = { getTypeParser: (id) => (id === pg.types.builtins.INT8 ? Number : pg.types.getTypeParser(id)) };
    const client = new pg.Client({ connectionString: url(database), types }).on('error', () => {});
    await client.connect();
    return client;
  }

  async function query(database, sql) {
    const client = await connect(database);
    return (await client.query(sql).finally(() => client.end())).rows;
  }

  /** An empty database. */
  async function create() {
    const name = `shop${++databases}`;
    await query('postgres', `CREATE DATABASE ${name}`);
    return { name, url: url(name), query: (sql) => query(name, sql), connect: () => connect(name) };
  }

  await start();
  const remove = () => stop().then(() => rmSync(folder, { recursive: true, force: true }));
  return { port, folder, url, start, stop, create, remove };
}
