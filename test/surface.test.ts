/** What users can depend on can never shrink, so each change to it must show in a review. `vitest -u` records one. */
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import yargs from 'yargs';
import { COMMANDS } from '../src/cli/commands.js';
import { resolveSettings } from '../src/crawler/spider/settings.js';
import { VERSION } from '../src/util/version.js';
import { CHECKOUT } from './support/harness.js';

const LINK = /^(?:import|export) (?:type )?\{(.*)\} from '(\..*)\.js';$/gm;
const DECLARED = /^(?:export )?(?:declare )?(?:abstract )?(?:class|interface|type|function|const|enum) (\w+)/;

/** A built declaration file: the names that it takes from others, and the text of its own. */
function readDeclarations(file) {
  const text = readFileSync(file, 'utf8').replaceAll(/^ *(?:\/\*\*[^]*?\*\/|#private;|private .*)\r?\n/gm, '');
  const homes = new Map();
  for (const [, names, path] of text.matchAll(LINK))
    for (const name of names.match(/\b(?!type\b)\w+/g)) homes.set(name, join(dirname(file), `${path}.d.ts`));
  const own = new Map();
  for (const statement of text.split(/^(?=[a-z])/m)) {
    const name = DECLARED.exec(statement)?.[1];
    if (name !== undefined) own.set(name, (own.get(name) ?? '') + statement.replace(/^(?:export )?(?:declare )?/, ''));
  }
  return { homes, own };
}

/** The declaration of `name`, and those of all that it mentions. */
function gather(file, name, found) {
  const { homes, own } = readDeclarations(file);
  if (homes.has(name)) return gather(homes.get(name), name, found);
  const text = own.get(name);
  if (text === undefined || found.has(text)) return;
  found.set(text, name);
  for (const mentioned of new Set(text.match(/\b[A-Z]\w*/g))) gather(file, mentioned, found);
}

it('exports the recorded names and types', async () => {
  const index = join(CHECKOUT, 'dist/index.d.ts');
  const exported = [...readDeclarations(index).homes.keys()];
  const values = Object.keys(await import('../src/index.js'));
  const found = new Map();
  for (const name of exported) gather(index, name, found);
  expect([...found.values()]).toEqual(expect.arrayContaining(exported));
  const markOf = (name) => (exported.includes(name) ? `// Exported${values.includes(name) ? '' : ' as a type'}\n` : '');
  const lines = [...found]
    .toSorted(([, a], [, b]) => a.localeCompare(b, 'en'))
    .map(([text, name]) => markOf(name) + text);
  await expect(lines.join('')).toMatchFileSnapshot('surface/types.txt');
});

function linesOfCommand(path, { command, aliases = [], builder }) {
  const parser = yargs();
  const inner = [];
  parser.command = (commands) => (inner.push(...commands), parser);
  builder(parser);
  const { key, alias, boolean } = parser.getOptions();
  const positionals = command.match(/(?<=[<[])\w+/g) ?? [];
  const flags = Object.keys(key)
    .filter((name) => name.length > 1 && !['help', 'version', ...positionals].includes(name))
    .toSorted()
    .map((name) => `  --${[name, ...(alias[name] ?? [])].join(', -')}${boolean.includes(name) ? '' : ' VALUE'}`);
  const title = [`${path} ${command}`, aliases].flat().join(', also ');
  return [title, ...flags, ...inner.flatMap((each) => linesOfCommand(`${path} ${command}`, each))];
}

it('has the recorded commands and flags', async () => {
  const lines = Object.values(COMMANDS).flatMap((group) => group.flatMap((each) => linesOfCommand('weir', each)));
  await expect(`${lines.join('\n')}\n`).toMatchFileSnapshot('surface/commands.txt');
});

it('has the recorded settings and defaults', async () => {
  const lines = Object.entries(resolveSettings([])).map(([name, value]) => `${name} = ${JSON.stringify(value)}\n`);
  await expect(lines.toSorted().join('').replace(VERSION, '<version>')).toMatchFileSnapshot('surface/settings.txt');
});
