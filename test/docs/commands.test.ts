import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { COMMANDS, nameOf } from '../../src/cli/commands.js';
import { resolveSettings } from '../../src/crawler/spider/settings.js';
import { VERSION } from '../../src/util/version.js';
import { CHECKOUT, weir } from '../support/harness.js';

const read = (name) => readFileSync(join(CHECKOUT, 'docs', name), 'utf8');
const MANUAL = read('commands.md');

function section(heading) {
  return MANUAL.split(/^#{2,3} /m).find((text) => text.startsWith(`${heading}\n`)) ?? '';
}

it('lists exactly the settings that exist, with their defaults and a page that tells of each', () => {
  const rows = Array.from(section('Settings').matchAll(/^\| \[`(\w+)`\]\(([\w.]+)[^)]*\) \| `(.*?)` \|/gm));
  const defaults = Object.entries(resolveSettings([])).map(([name, value]) => [
    name,
    typeof value === 'string' ? value.replace(VERSION, '<version>') : JSON.stringify(value),
  ]);
  expect(Object.fromEntries(rows.map(([, name, , value]) => [name, value]))).toEqual(Object.fromEntries(defaults));
  expect(rows).toHaveLength(defaults.length);
  expect(rows.filter(([, name, page]) => !read(page).includes(name)).map(([, name]) => name)).toEqual([]);
});

it.each(['commands.md', 'tutorial.md'])('has no dead link in %s', (name) => {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const dead = Array.from(read(name).matchAll(/\]\(([\w.-]*)(?:#([\w-]+))?\)/g)).filter(([, file, anchor]) => {
    if (!existsSync(join(CHECKOUT, 'docs', file))) return true;
    return (
      anchor !== undefined &&
      !read(file || name)
        .match(/(?<=^#+ ).*/gm)
        .map(anchorOf)
        .includes(anchor)
    );
  });
  expect(dead.map(([link]) => link)).toEqual([]);
});

it.each(Object.values(COMMANDS).flat().map(nameOf))('has an example in the help of %s, and its flags', async (name) => {
  const { stdout, status } = await weir(CHECKOUT, [name, '--help']);
  const subcommands =
    stdout
      .split('\nCommands:\n')[1]
      ?.split('\n\n')[0]
      .match(/(?<=^ {2}weir \S+ )\w+/gm) ?? [];
  const others = await Promise.all(subcommands.map((each) => weir(CHECKOUT, [name, each, '--help'])));
  expect(status).toBe(0);
  for (const help of [stdout, ...others.map((each) => each.stdout)]) {
    expect(help).toContain(`Examples:\n  weir ${name}`);
    const flags = help.match(/(?<=^ {2}(?:-\w, | {4}))--(?!help|version)[\w-]+/gm) ?? [];
    const documented = section(name) + section('Common flags');
    expect(flags.filter((flag) => !new RegExp(`${flag}(?![\\w-])`).test(documented))).toEqual([]);
  }
  expect(section(name)).toContain(`weir ${name}`);
});
