import type { SchemaElement } from 'hyparquet-writer';
import { importOptional } from '../../../util/optional-package.js';
import { type Batches, type FileContent, type AppendTarget, type Exporter, AppendError } from './exporter.js';
import { isJson, type ColumnKind, stored, surveyItems } from './parquet-columns.js';
import { readGroups } from './parquet-groups.js';
import type { Warnings } from './warnings.js';

type Library = typeof import('hyparquet-writer');

const TEXT = { type: 'BYTE_ARRAY', converted_type: 'UTF8' } as const;
const TYPES: Readonly<Record<ColumnKind, Partial<SchemaElement>>> = {
  boolean: { type: 'BOOLEAN' },
  int32: { type: 'INT32' },
  int64: { type: 'INT64' },
  double: { type: 'DOUBLE' },
  null: TEXT,
  string: TEXT,
  nested: TEXT,
  mixed: TEXT,
};

/** Reads the items twice: once for each column's type, and once for the rows. */
export class Parquet implements Exporter {
  readonly isSealed = true;

  private constructor(private readonly library: Library) {}

  static async load(): Promise<Parquet> {
    return new Parquet(await importOptional<Library>('Writing Parquet', 'hyparquet-writer'));
  }

  async open(old: FileContent): Promise<AppendTarget> {
    for await (const chunk of old()) {
      if (chunk.length > 0)
        throw new AppendError("a Parquet file can't be added to, as its columns and types are fixed.");
    }
    return { records: 0, write: (batches, warnings) => this.write(batches, warnings) };
  }

  private async *write(batches: Batches, warnings: Warnings): AsyncGenerator<Uint8Array> {
    const { kinds, size } = await surveyItems(batches);
    const columns = Array.from(kinds, ([field, kind]) => {
      if (kind === 'mixed') warnings.onField('mixed', field);
      const name = warnings.wellFormed(field, field);
      const element: SchemaElement = { name, repetition_type: 'OPTIONAL', ...TYPES[kind] };
      return { field, kind, element };
    });
    const writer = new this.library.ByteWriter();
    const written = (): Uint8Array => {
      const bytes = writer.getBytes().slice();
      writer.index = 0;
      return bytes;
    };
    const schema = [{ name: 'root', num_children: columns.length }, ...columns.map(({ element }) => element)];
    const parquet = new this.library.ParquetWriter({ writer, schema });
    for await (const group of readGroups(batches, columns.length, size)) {
      const columnData = columns.map(({ field, kind, element }) => ({
        name: element.name,
        // Built as the writer comes to it, so that one column's empty cells are in memory at a time.
        get data(): unknown[] {
          return group.column(field, (value) => stored(value, kind, field, warnings));
        },
      }));
      await parquet.write({ columnData, rowGroupSize: group.rows });
      yield written();
    }
    // Marked only now, for the footer: the library would serialize JSON itself, and lose a "__proto__" key.
    for (const { kind, element } of columns) if (isJson(kind)) element.converted_type = 'JSON';
    await parquet.finish();
    yield written();
  }
}
