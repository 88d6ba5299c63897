/** Selects the pages to save, takes their secrets out, and proves that they still cover the spider on their own. */
import type { RunRecord } from '../../crawler/storage/tables.js';
import { isRecord } from '../../document/page/arguments.js';
import { WeirError } from '../../util/errors.js';
import { parseOrNot } from '../../util/json.js';
import { maskSecrets } from '../../util/masking.js';
import { count } from '../../util/printable.js';
import type { SpiderContext } from '../repair/context.js';
import { type CallResult, withTrialSpider } from '../repair/recording/call.js';
import { QueryRecorder } from '../repair/recording/recorder.js';
import { RunPages } from '../repair/recording/run-pages.js';
import { withAncestors } from '../repair/recording/trial.js';
import { Coverage, type Feature } from './coverage.js';
import { listFeatures } from './features.js';
import type { SnapshotInput } from './format.js';
import { saveRequest, saveResponse } from './input.js';
import { listPasswordFields } from './output.js';
import { replayInputs, type ReplayPlan } from './replay.js';
import { SpiderArguments } from './secrets/arguments.js';
import { parseRequestBody, SecretFinder } from './secrets/finder.js';
import { findInputSecrets, scrubInput } from './secrets/scrub.js';
import { type SurveyedPage, surveyRun } from './survey.js';

/** Of the earlier pages that changed the spider's state, so many of the first and of the last are tried. */
const MOST_STATE_PAGES = 20;

/** What is replayed: pages, and perhaps `start()` before them. */
type Step = SurveyedPage | 'start';

export interface ProvenPlan {
  readonly plan: ReplayPlan;
  readonly missing: readonly Feature[];
  /** The pages whose callbacks threw, with what they threw. */
  readonly failed: ReadonlyMap<Step, string>;
}

function takeEnds(pages: readonly SurveyedPage[]): SurveyedPage[] {
  return [...pages.slice(0, MOST_STATE_PAGES), ...pages.slice(-MOST_STATE_PAGES)];
}

export class PageSelector {
  readonly secrets: SecretFinder = new SecretFinder();
  readonly coverage: Coverage;
  /** Those whose callbacks didn't throw. */
  readonly pages: SurveyedPage[] = [];
  readonly notes: string[] = [];
  private readonly args: SpiderArguments;
  private readonly files: Map<SurveyedPage, SnapshotInput['files']> = new Map();
  private readonly inputs: Map<SurveyedPage, SnapshotInput> = new Map();
  private readonly scrubbed: Map<SurveyedPage, SnapshotInput> = new Map();
  private keepsState: boolean = false;

  constructor(
    private readonly context: SpiderContext,
    private readonly crawl: RunRecord,
    private readonly run: RunPages,
  ) {
    this.coverage = new Coverage([...context.source.contents.values()].join('\n'));
    this.args = new SpiderArguments({ ...crawl, args: run.run.args }, context.options.args ?? {}, this.secrets);
  }

  async select(): Promise<ProvenPlan> {
    this.findRunSecrets();
    await this.survey();
    const chosen = this.coverage.choose();
    await this.load(chosen);
    let steps: Step[] = chosen;
    let best = await this.prove(steps);
    if (best.missing.length > 0 || best.failed.size > 0) [steps, best] = await this.addState(chosen, best);
    while (best.failed.size > 0) {
      const { failed } = best;
      for (const error of failed.values()) this.notes.push(`A page is left out, since on its own it throws: ${error}`);
      steps = steps.filter((step) => !failed.has(step));
      best = await this.prove(steps);
    }
    if (best.plan.inputs.length === 0) throw this.refuse(this.notes.join('\n'));
    for (const name of this.args.unknown)
      this.notes.push(
        `The crawl had -a ${name}=..., which the store doesn't keep. If the value is under 8 characters or has a space, and a page may repeat it, give it again.`,
      );
    return best;
  }

  private refuse(reason: string): WeirError {
    const lacking = this.args.unknown.map(
      (name) => `\nThe crawl had -a ${name}=..., which the store doesn't keep. If the spider needs it, give it again.`,
    );
    return new WeirError(`No snapshots were taken. ${this.secrets.conceal(reason)}${lacking.join('')}`);
  }

  private findRunSecrets(): void {
    const { secrets, args } = this;
    const { history, settings } = this.run;
    secrets.readEnvironment(process.env);
    for (const content of this.context.source.contents.values()) secrets.readCode(content.toString());
    secrets.readRequestHeaders(settings.headers);
    secrets.readValue(settings.proxy, true);
    for (const [, lines] of this.context.store.historyOf(this.crawl).notes<string>('cookies'))
      for (const cookie of lines.split('\n').map(parseOrNot))
        if (isRecord(cookie) && typeof cookie.value === 'string') secrets.readCookie(String(cookie.key), cookie.value);
    for (const { url } of history.requests()) {
      secrets.readUrls(url);
      // The store has given the digests to the masking, which is quicker than a search.
      if (maskSecrets(url) !== url) args.search(url);
    }
  }

  private async survey(): Promise<void> {
    const { source } = this.context;
    const loaded = await source.load();
    const thrown: string[] = [];
    const onCall = (page: SurveyedPage, result: CallResult): void => {
      this.findCallSecrets(result);
      this.keepsState ||= page.changesState;
      if (result.explanation !== undefined) {
        const error = `${result.explanation}, on ${page.request.url}`;
        // Snapshots of a spider that has broken since would replace good ones, and have less.
        if (page.stored.thrown === undefined) throw this.refuse(`The spider now throws: ${error}`);
        thrown.push(error);
        return;
      }
      this.pages.push(page);
      if (result.files !== undefined) this.files.set(page, result.files);
      this.coverage.add(page, listFeatures(loaded.spider, result));
    };
    const skipped = await withTrialSpider(loaded, this.args.values, () =>
      surveyRun(loaded, this.run, new QueryRecorder({ files: source.files }), {
        onRequest: (request) => this.secrets.readRequest(request),
        onCall,
      }),
    );
    if (thrown.length > 0)
      this.notes.push(
        `A callback threw on ${count(thrown.length, 'page')}, as it did in the crawl: ${this.secrets.conceal(thrown[0])}`,
      );
    if (skipped > 0)
      this.notes.push(
        `Left out ${count(skipped, 'page')} that the spider no longer asks for, or that the cache lacks.`,
      );
    if (this.pages.length === 0)
      throw this.refuse([`Crawl ${this.crawl.id} has no stored page that a callback reads.`, ...this.notes].join('\n'));
  }

  private findCallSecrets({ response, output, page }: CallResult): void {
    const { secrets } = this;
    secrets.readResponseHeaders(response?.headers ?? []);
    for (const item of output.items) secrets.readValue(JSON.parse(item), false);
    const sent = output.requests.filter(({ body, secretDigests }) => body !== null || secretDigests !== undefined);
    for (const name of sent.length === 0 ? [] : listPasswordFields(page))
      for (const request of sent) {
        const value: unknown = Reflect.get(parseRequestBody(request) ?? {}, name);
        secrets.readValue(value ?? new URL(request.url).searchParams.get(name), true, 'password');
      }
  }

  /** A page may reveal a secret that another repeats, so all are scrubbed anew. */
  private async load(pages: Iterable<SurveyedPage>): Promise<void> {
    for (const page of pages) {
      if (this.inputs.has(page)) continue;
      const { failure } = page.stored;
      const response = failure === undefined ? await this.run.readResponse(page.stored) : undefined;
      const input = {
        request: saveRequest(page.request, page.hasReadRequest),
        failure,
        files: this.files.get(page),
        response: response && saveResponse(response, this.run.settings),
      };
      findInputSecrets(input, this.secrets, this.args);
      this.inputs.set(page, input);
    }
    for (const [page, input] of this.inputs) this.scrubbed.set(page, scrubInput(input, this.secrets));
  }

  private async prove(steps: readonly Step[]): Promise<ProvenPlan> {
    const { source, loaded } = this.context;
    // Without state the order is free, and one that no crawl decides keeps the index as it is.
    const pages = steps
      .filter((step) => step !== 'start')
      .toSorted(
        (a, b) =>
          (this.keepsState ? 0 : Number(a.request.url > b.request.url) - Number(a.request.url < b.request.url)) ||
          a.stored.position - b.stored.position,
      );
    const plan = {
      source,
      settings: this.run.settings,
      args: this.args.safeValues,
      runsStart: steps.includes('start'),
      inputs: pages.flatMap((page) => this.scrubbed.get(page) ?? []),
    };
    const results = await replayInputs(plan, new QueryRecorder({ files: source.files }));
    const failed = new Map<Step, string>();
    const paths = results.flatMap((result, at) => {
      if (result.explanation === undefined) return [...listFeatures(loaded.spider, result)];
      failed.set(pages[at], this.secrets.conceal(result.explanation));
      return [];
    });
    return { plan, missing: this.coverage.findMissing(paths), failed };
  }

  /** Adds `start()` and the pages that may have set the state which the chosen ones need, and then drops all it can. */
  private async addState(chosen: readonly SurveyedPage[], alone: ProvenPlan): Promise<[Step[], ProvenPlan]> {
    const writers = this.pages.filter(({ changesState }) => changesState);
    const needy = chosen.filter((page) => alone.failed.has(page) || alone.missing.some(({ pages }) => pages.has(page)));
    const earlier = new Set(
      needy.flatMap(({ stored }) => {
        const lineage = withAncestors([stored]);
        return [
          ...takeEnds(this.pages.filter((page) => lineage.has(page.stored)).toReversed()),
          ...takeEnds(writers.filter((page) => page.stored.position < stored.position)),
        ];
      }),
    );
    for (const page of chosen) earlier.delete(page);
    await this.load(earlier);
    const countFaults = ({ missing, failed }: ProvenPlan): number =>
      missing.length + chosen.filter((page) => failed.has(page)).length;
    let extra: Step[] = ['start', ...earlier];
    let best = await this.prove([...chosen, ...extra]);
    for (let size = extra.length; size >= 1; size = Math.floor(size / 2))
      for (let at = 0; at < extra.length;) {
        const fewer = extra.toSpliced(at, size);
        const trial = await this.prove([...chosen, ...fewer]);
        if (countFaults(trial) <= countFaults(best)) [extra, best] = [fewer, trial];
        else at += size;
      }
    return [[...chosen, ...extra], best];
  }
}
