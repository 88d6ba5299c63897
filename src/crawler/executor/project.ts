import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { messageOf, UsageError } from '../../util/errors.js';
import { layersFromVariables, resolveSettings, type Settings } from '../spider/settings.js';
import { constructSpider, isSpiderClass, type Spider } from '../spider/spider.js';
import { importUserModule } from './user-modules.js';

const CONFIG_FILE = 'weir.config.ts';
/** Settings in one of these would be ignored without a word. */
const CONFIG_LOOKALIKES = ['js', 'mjs', 'cjs', 'mts', 'cts', 'json'].map((extension) => `weir.config.${extension}`);
const SPIDERS_FOLDER = 'spiders';
const SOURCE_FILE = /(?<!\.(?:d|test|spec))\.[cm]?[jt]s$/;

export interface LoadedSpider {
  readonly spider: Spider;
  /** Empty for a spider that a program has made itself. */
  readonly file: string;
}

export interface SpiderSurvey {
  readonly spiders: readonly LoadedSpider[];
  /** A line for each file that couldn't be loaded. */
  readonly broken: readonly string[];
}

function loadFailure(file: string, error: unknown): string {
  const message = messageOf(error);
  const hint = message.includes("reserved word 'yield'") ? '\nA method that yields needs a star: *parse(page).' : '';
  return `${file} could not be loaded: ${message}${hint}`;
}

export async function spidersIn(file: string): Promise<LoadedSpider[]> {
  const classes = new Set(Object.values(await importUserModule(file)).filter(isSpiderClass));
  // A class with no name is a base for others.
  return [...classes]
    .map((Class) => ({ spider: constructSpider(Class), file }))
    .filter(({ spider }) => typeof spider.name === 'string');
}

/** The folder that holds a user's spiders, settings and store. */
export class Project {
  private constructor(
    readonly root: string,
    private readonly workingFolder: string,
  ) {}

  /** The nearest folder with a `weir.config.ts` or a `spiders` folder, or else `workingFolder` itself. */
  static around(workingFolder: string): Project {
    for (let folder = workingFolder; folder !== dirname(folder); folder = dirname(folder)) {
      if (existsSync(join(folder, CONFIG_FILE)) || existsSync(join(folder, SPIDERS_FOLDER)))
        return new Project(folder, workingFolder);
    }
    return new Project(workingFolder, workingFolder);
  }

  async survey(): Promise<SpiderSurvey> {
    const folder = join(this.root, SPIDERS_FOLDER);
    const files = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
    const spiders: LoadedSpider[] = [];
    const broken: string[] = [];
    for (const file of files.filter((name) => SOURCE_FILE.test(name)).toSorted()) {
      try {
        spiders.push(...(await spidersIn(join(folder, file))));
      } catch (error) {
        broken.push(loadFailure(join(SPIDERS_FOLDER, file), error));
      }
    }
    return { spiders, broken };
  }

  async loadSpider(nameOrFile: string): Promise<LoadedSpider> {
    const file = resolve(this.workingFolder, nameOrFile);
    if (SOURCE_FILE.test(file) && statSync(file, { throwIfNoEntry: false })?.isFile() === true)
      return this.loadFile(file);
    const { spiders, broken } = await this.survey();
    const named = spiders.filter(({ spider }) => spider.name === nameOrFile);
    if (named.length === 1) return named[0];
    if (named.length > 1) {
      const files = named.map((each) => relative(this.root, each.file)).join(' and ');
      throw new UsageError(`More than one spider is called "${nameOrFile}": see ${files}.`);
    }
    const known = spiders.map(({ spider }) => spider.name).join(', ');
    const hint =
      known === '' ? `There are no spiders in ${join(this.root, SPIDERS_FOLDER)}.` : `The spiders are: ${known}.`;
    throw new UsageError([`There is no spider or spider file called "${nameOrFile}". ${hint}`, ...broken].join('\n'));
  }

  /** `overrides` are those of `-s`. `dataDir` comes back absolute. */
  async settingsFor(spider: Spider | undefined, overrides: object, origin: string = '-s'): Promise<Settings> {
    const settings = resolveSettings([
      { origin: CONFIG_FILE, values: await this.readConfig() },
      ...(spider === undefined ? [] : [{ origin: `the spider "${spider.name}"`, values: spider.settings }]),
      ...layersFromVariables(process.env),
      { origin, values: overrides },
    ]);
    return { ...settings, dataDir: resolve(this.root, settings.dataDir), projectRoot: this.root };
  }

  private async loadFile(file: string): Promise<LoadedSpider> {
    const spiders = await spidersIn(file).catch((error: unknown) => {
      throw new UsageError(loadFailure(file, error));
    });
    if (spiders.length === 1) return spiders[0];
    throw new UsageError(
      `${file} should export one class that extends Spider and has a name, and it exports ${spiders.length}.`,
    );
  }

  private async readConfig(): Promise<object> {
    const file = join(this.root, CONFIG_FILE);
    if (!existsSync(file)) {
      const lookalike = CONFIG_LOOKALIKES.find((name) => existsSync(join(this.root, name)));
      if (lookalike === undefined) return {};
      throw new UsageError(`${join(this.root, lookalike)} would be ignored. Export its settings from ${CONFIG_FILE}.`);
    }
    const { default: config } = await importUserModule(file).catch((error: unknown) => {
      throw new UsageError(loadFailure(file, error));
    });
    if (typeof config !== 'object' || config === null)
      throw new UsageError(`${file} should export an object of settings as its default.`);
    return config;
  }
}
