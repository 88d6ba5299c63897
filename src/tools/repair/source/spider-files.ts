/** A spider's own files, and new copies of the spider from them, with edits that are not on the disk. */
import { readFileSync, realpathSync } from 'node:fs';
import { listImports } from '../../../crawler/executor/manifest.js';
import type { LoadedSpider } from '../../../crawler/executor/project.js';
import { importSources } from '../../../crawler/executor/user-modules.js';
import { constructSpider, isSpiderClass } from '../../../crawler/spider/spider.js';
import { WeirError } from '../../../util/errors.js';

const CODE_OR_DATA = /\.(?:[cm]?[jt]sx?|json)$/;

/** Offsets count bytes, so that an edit leaves every other byte of a file as it is. */
export interface SourceEdit {
  readonly file: string;
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

export class SpiderFiles {
  private constructor(
    private readonly loaded: LoadedSpider,
    /** By real path. A file comes after those that it imports. */
    readonly contents: ReadonlyMap<string, Buffer>,
  ) {}

  static async read(loaded: LoadedSpider): Promise<SpiderFiles> {
    const contents = new Map<string, Buffer>();
    const seen = new Set<string>();
    const visit = async (file: string): Promise<void> => {
      if (seen.has(file) || !CODE_OR_DATA.test(file)) return;
      seen.add(file);
      const content = readFileSync(file);
      for (const { path, isPackage } of await listImports(file, content.toString())) if (!isPackage) await visit(path);
      contents.set(file, content);
    };
    await visit(realpathSync(loaded.file));
    return new SpiderFiles(loaded, contents);
  }

  get files(): ReadonlySet<string> {
    return new Set(this.contents.keys());
  }

  /** Every file, with the edits made. */
  edit(edits: readonly SourceEdit[]): Map<string, Buffer> {
    const edited = new Map(this.contents);
    for (const { file, start, end, text } of edits.toSorted((a, b) => b.start - a.start)) {
      const content = edited.get(file) ?? Buffer.alloc(0);
      edited.set(file, Buffer.concat([content.subarray(0, start), Buffer.from(text), content.subarray(end)]));
    }
    return edited;
  }

  /** The files run again, so the copy has none of the state that another has built up. */
  async load(edits: readonly SourceEdit[] = []): Promise<LoadedSpider> {
    const { spider, file } = this.loaded;
    const exported = await importSources(
      new Map(Array.from(this.edit(edits), ([path, content]) => [path, content.toString()])),
    );
    const copy = Object.values(exported)
      .filter(isSpiderClass)
      .map(constructSpider)
      .find(({ name }) => name === spider.name);
    if (copy === undefined) throw new WeirError(`${file} no longer exports the spider "${spider.name}".`);
    return { spider: copy, file };
  }
}
