import { type JSX, render } from 'preact';
import { useEffect } from 'preact/hooks';
import type { RunOverview } from '../../inspect/views.js';
import { readQuery, usePath } from './address.js';
import { useAnswer } from './ask.js';
import { describeKind, time } from './format.js';
import { handleKey, KeyHelp } from './keys.js';
import { FirstPage, PageScreen } from './page/page.js';
import { Await, Empty, Status } from './parts.js';
import { ChangesScreen } from './views/changes.js';
import { ItemsScreen } from './views/items.js';
import { OverviewScreen } from './views/overview.js';
import { RepairScreen } from './views/repair.js';
import { RequestsScreen } from './views/requests.js';
import { RunsScreen } from './views/runs.js';

const SCREENS = [
  { path: '', title: 'Overview', Screen: OverviewScreen },
  { path: 'items', title: 'Items', Screen: ItemsScreen },
  { path: 'changes', title: 'Changes', Screen: ChangesScreen },
  { path: 'pages', title: 'Pages', Screen: RequestsScreen },
  { path: 'selectors', title: 'Selectors', Screen: FirstPage },
  { path: 'repair', title: 'Repair', Screen: RepairScreen },
];

function setTheme(theme: string | null): void {
  if (theme !== null) localStorage.setItem('theme', (document.documentElement.dataset.theme = theme));
}

function toggleTheme(): void {
  const preferred = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  setTheme((document.documentElement.dataset.theme ?? preferred) === 'dark' ? 'light' : 'dark');
}

function NotFound(): JSX.Element {
  return (
    <Empty title="There is nothing at this address">
      <a href="/">See all runs</a>
    </Empty>
  );
}

function RunHeading({ run, current }: { readonly run: RunOverview; readonly current: string }): JSX.Element {
  return (
    <>
      <h1>
        <bdi>{run.spider}</bdi> <span class="dim">/</span> run {run.id}
      </h1>
      <Status run={run} />
      <span class="dim optional">
        {describeKind(run)}, {time(run.startedAt)}
      </span>
      <nav class="tabs" aria-label="Views">
        {SCREENS.map(({ path, title }, at) => (
          <a href={`/runs/${run.id}/${path}`} data-key={at + 1} aria-current={path === current ? 'page' : undefined}>
            {title}
          </a>
        ))}
      </nav>
    </>
  );
}

function App(): JSX.Element {
  const path = usePath();
  const [section, id, view = '', position] = path;
  const isRun = section === 'runs' && id !== undefined;
  const reply = useAnswer('run', isRun ? { run: id } : null, {
    refreshMs: ({ status }) => (status === 'running' ? 1000 : 10_000),
  });
  const isPage = view === 'pages' && /^\d+$/.test(position ?? '') && path.length === 4;
  const current = isPage && readQuery().tab === 'selector' ? 'selectors' : view;
  const screen = isRun && (isPage || path.length < 4) ? SCREENS.find((each) => each.path === current) : undefined;
  const title = screen === undefined ? 'Runs' : `${screen.title} · run ${id}`;
  useEffect(() => void (document.title = `${title} · weir`), [title]);
  return (
    <>
      <header class="top">
        <a class="brand" href="/" data-key="r" title="All runs">
          <img src="/icon.svg" alt="" /> weir
        </a>
        {reply.value !== undefined && <RunHeading run={reply.value} current={current} />}
        <div class="tools">
          <KeyHelp />
          <button class="quiet" data-key="t" onClick={toggleTheme}>
            Theme
          </button>
        </div>
      </header>
      <main key={`${id} ${view}`}>
        {screen === undefined && (path.length === 0 ? <RunsScreen /> : <NotFound />)}
        {screen !== undefined && (
          <Await reply={reply} doing="Reading the run">
            {(run) => (isPage ? <PageScreen run={run} position={Number(position)} /> : <screen.Screen run={run} />)}
          </Await>
        )}
      </main>
    </>
  );
}

setTheme(localStorage.getItem('theme'));
addEventListener('keydown', handleKey);
render(<App />, document.body);
