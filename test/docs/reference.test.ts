import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { COMMANDS, nameOf } from '../../src/cli/commands.js';
import { dispatch } from '../../src/cli/dispatch.js';
import { resolveSettings } from '../../src/crawler/spider/settings.js';
import { VERSION } from '../../src/util/version.js';
import { DOCS, EXPORTED, read } from './manual.js';

function section(heading) {
  const sections = read('docs/reference/commands.md').split(/^#{2,3} /m);
  return sections.find((text) => text.startsWith(`${heading}\n`)) ?? '';
}

/** The words in a page's code spans and code blocks. */
function listCodeWords(page) {
  return (read(page).match(/```[^]*?```|`[^`\n]+`/g) ?? []).flatMap((span) => span.match(/\w+/g) ?? []);
}

/** yargs prints a command's help and exits, so a process for each would cost more than all the other tests here. */
async function readHelp(...command) {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  vi.spyOn(process, 'exit').mockImplementation((status) => {
    throw new Error(`Exited with ${status}`);
  });
  await expect(dispatch([...command, '--help'])).rejects.toThrow('Exited with 0');
  return log.mock.lastCall[0];
}

it('lists exactly the settings that exist, with their defaults and a page that tells of each', () => {
  const rows = Array.from(
    read('docs/reference/settings.md').matchAll(/^\| \[`(\w+)`\]\(([^#)]+).*?\) \| `(.*?)` \|/gm),
  );
  const defaults = Object.entries(resolveSettings([])).map(([name, value]) => [
    name,
    typeof value === 'string' ? value.replace(VERSION, '<version>') : JSON.stringify(value),
  ]);
  expect(Object.fromEntries(rows.map(([, name, , value]) => [name, value]))).toEqual(Object.fromEntries(defaults));
  expect(rows).toHaveLength(defaults.length);
  const untold = rows.filter(([, name, page]) => !listCodeWords(join('docs/reference', page)).includes(name));
  expect(untold.map(([, name]) => name)).toEqual([]);
});

it('lists every export on the API page', () => {
  const listed = listCodeWords('docs/reference/api.md');
  expect(EXPORTED).toContain('Spider');
  expect(EXPORTED.filter((name) => !listed.includes(name))).toEqual([]);
});

it('names every public member and option in a guide or in the reference', () => {
  const named = new Set(DOCS.filter((page) => /guides|reference/.test(page)).flatMap(listCodeWords));
  // The Schema types are those of Standard Schema, which users don't write.
  const members = read('test/surface/types.txt')
    .replaceAll(/^(?:interface|type) Schema[^]*?^\};?$/gm, '')
    .match(/(?<=^ {4}(?:readonly |abstract |get )?)\w+(?=[?:(<])/gm);
  expect(members).toContain('followAll');
  expect(members.filter((name) => name !== 'constructor' && !named.has(name))).toEqual([]);
});

it.each(Object.values(COMMANDS).flat().map(nameOf))('has an example in the help of %s, and its flags', async (name) => {
  const own = await readHelp(name);
  const subcommands =
    own
      .split('\nCommands:\n')[1]
      ?.split('\n\n')[0]
      .match(/(?<=^ {2}weir \S+ )\w+/gm) ?? [];
  for (const path of [[name], ...subcommands.map((each) => [name, each])]) {
    const help = await readHelp(...path);
    expect(help).toContain(`Examples:\n  weir ${name}`);
    const flags = help.match(/(?<=^ {2}(?:-\w, | {4}))--(?!help|version)[\w-]+/gm) ?? [];
    const documented = section(name) + section('Common flags');
    expect(flags.filter((flag) => !new RegExp(`${flag}(?![\\w-])`).test(documented))).toEqual([]);
  }
  expect(section(name)).toContain(`weir ${name}`);
});
