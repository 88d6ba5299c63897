// Runs weir's commands in this process, and serves pages on loopback.
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { main } from '../../build/cli/run.js';
import { forgetUserModules } from '../../build/crawler/executor/user-modules.js';

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

export async function weir(folder, ...args) {
  const output = { stdout: '', stderr: '' };
  process.chdir(folder);
  forgetUserModules();
  for (const name of Object.keys(output))
    process[name].write = (text, ...rest) => {
      output[name] += text;
      rest.find((each) => typeof each === 'function')?.();
      return true;
    };
  try {
    await main(args);
  } finally {
    for (const name of Object.keys(output)) delete process[name].write;
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.removeAllListeners(signal);
  }
  const status = process.exitCode ?? 0;
  // A crawl takes Ctrl-C for itself.
  if (status === 130) process.exit();
  process.exitCode = undefined;
  return { ...output, status };
}

/** `answer` gives the HTML for a path, or nothing. */
export async function serve(answer) {
  const server = createServer((request, response) => {
    const html = answer(request.url);
    response.writeHead(html === undefined ? 404 : 200, { 'content-type': 'text/html; charset=utf-8' }).end(html);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { origin: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}
