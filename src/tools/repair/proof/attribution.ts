/** Learns which fields a query feeds, by taking its results away on a few old pages. */
import { groupBy } from '../../../util/group-by.js';
import type { SpiderContext } from '../context.js';
import type { PageSample } from '../history/sample.js';
import type { TrialPage } from '../recording/trial.js';
import { mean, type QueryEvidence, spread } from '../search/evidence.js';
import { ResultReader } from '../search/reader.js';
import { type FlatRecord, flattenItem, flattenRequests } from './outputs.js';

const PAGES_READ = 4;
const NOTHING = { css: ':not(*)', xpath: '//*[false()]' } as const;

/** All of a page's items and requests as one record. */
function mergeOutput({ items, requests, stored }: TrialPage): FlatRecord {
  const entries = [...items.map(flattenItem), flattenRequests(requests, stored.url)].flatMap((record) => [...record]);
  return new Map(
    Array.from(
      groupBy(entries, ([name]) => name),
      ([name, own]) => [name, own.flatMap(([, values]) => values)],
    ),
  );
}

function spell(text: string): string {
  return text
    .toLowerCase()
    .replaceAll(/[^\p{L}\p{N}]/gu, '')
    .replace(/(?<=\d)0+$/, '');
}

export class FieldAttribution {
  /** By callback, the fields that differ from one run to the next, such as a time. */
  private readonly unstable: Map<string, string[]> = new Map();

  constructor(
    private readonly context: SpiderContext,
    private readonly sample: PageSample,
  ) {}

  async findFields(evidence: QueryEvidence): Promise<string[]> {
    const { query } = evidence;
    const reader = new ResultReader(query);
    const examples = evidence.examples.filter((example) => reader.readOldValues(example).length > 0);
    // Pages with different values, since a flag such as "in stock" is false on some anyway.
    const varied = [...groupBy(examples, (example) => reader.readOldValues(example).join()).values()].map(
      ([first]) => first,
    );
    const pages = new Set([...varied, ...examples].map(({ before }) => before.page));
    const byPage = new Map(Array.from(this.sample.old.values(), (trial) => [trial.page, trial]));
    const trials = [...pages].slice(0, PAGES_READ).flatMap((page) => byPage.get(page) ?? []);
    if (query.children.size > 0 && query.reads.size + query.attributes.size === 0) return [];
    if (!this.unstable.has(query.callback))
      this.unstable.set(query.callback, (await this.listChanges(trials, new Map())) ?? []);
    const changes =
      query.children.size > 0 || query.text === ''
        ? undefined
        : await this.listChanges(trials, new Map([[query.key, reader.wrap(NOTHING[reader.language])]]));
    const fields =
      changes ??
      this.listEchoes(trials, (trial) =>
        examples.filter(({ before }) => before.page === trial.page).flatMap((example) => reader.readOldValues(example)),
      );
    return fields.filter((name) => this.unstable.get(query.callback)?.includes(name) !== true);
  }

  /** Gives nothing if the callback then throws or drops its items, since every field would change. */
  private async listChanges(
    trials: readonly TrialPage[],
    changes: ReadonlyMap<string, string>,
  ): Promise<string[] | undefined> {
    const { context, sample } = this;
    const fields = new Set<string>();
    let isTelling = true;
    await context.runTrial(
      sample.before,
      { recorder: sample.createRecorder(changes), only: trials.map(({ stored }) => stored) },
      (trial) => {
        const usual = sample.old.get(trial.stored) ?? trial;
        isTelling &&= trial.error === undefined && trial.items.length === usual.items.length;
        const [before, after] = [mergeOutput(usual), mergeOutput(trial)];
        const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
          (name) => before.get(name)?.join() !== after.get(name)?.join(),
        );
        // Data goes with its links, and is not what their query found.
        const hasLostLinks = trial.requests.length < usual.requests.length;
        for (const name of changed) if (!(hasLostLinks && name.startsWith('data for '))) fields.add(name);
      },
    );
    return isTelling ? [...fields] : undefined;
  }

  /** The fields whose values are part of the query's, or hold them. */
  private listEchoes(trials: readonly TrialPage[], readValues: (trial: TrialPage) => string[]): string[] {
    const echoes = trials.flatMap((trial) => {
      const own = readValues(trial)
        .flatMap((value) => value.split('\n'))
        .map(spell)
        .filter((value) => value !== '');
      const isEcho = (value: string): boolean =>
        value !== '' &&
        own.some(
          (each) =>
            each.includes(value) || (each.length > 2 && value.includes(each) && value.length < 2 * each.length + 30),
        );
      return [...mergeOutput(trial)]
        .filter(([, values]) => mean(spread(values, 10).map((value) => Number(isEcho(spell(value))))) > 0.7)
        .map(([name]) => name);
    });
    return [...groupBy(echoes, (name) => name)]
      .filter(([, { length }]) => length > trials.length * 0.7)
      .map(([name]) => name);
  }
}
