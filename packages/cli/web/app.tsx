import { render, type JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { FleetView, Severity } from '../src/fleet/views.ts';
import { useFleet, type Selection } from './api.ts';
import { narrow } from './filter.ts';
import { Grid, idOf } from './grid.tsx';
import { Mark, SEVERITY_NAMES } from './marks.tsx';
import { Panel } from './panel.tsx';
import { Summary } from './summary.tsx';

function switchTheme(): void {
  const { dataset } = document.documentElement;
  const dark = dataset['theme'] ? dataset['theme'] === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset['theme'] = dark ? 'light' : 'dark';
}

function emptyText({ namespace, placements }: FleetView): string {
  if (placements.length > 0) return 'Nothing matches.';
  return namespace
    ? `No Placements in namespace ${namespace}. "kubectl skein ui -A" shows all namespaces.`
    : 'No Placements yet.';
}

function Fleet({ fleet }: { fleet: FleetView }): JSX.Element {
  const [selection, setSelection] = useState<Selection>();
  const [text, setText] = useState('');
  const [problemsOnly, setProblemsOnly] = useState(false);
  const search = useRef<HTMLInputElement>(null);
  const shown = narrow(fleet, text, problemsOnly);

  const close = (): void => {
    if (selection) document.getElementById(idOf(selection))?.focus();
    setSelection(undefined);
  };
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.key === 'Escape') close();
      if (event.key !== '/' || event.target === search.current) return;
      event.preventDefault();
      search.current?.focus();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [selection]);

  return (
    <div class="body">
      <main>
        <Summary fleet={fleet} />
        <div class="tools">
          <input
            ref={search}
            type="search"
            aria-label="Filter by Placement, cluster or label"
            placeholder="Filter by Placement, cluster or label  ( / )"
            onInput={(event) => setText(event.currentTarget.value)}
          />
          <button class="control" aria-pressed={problemsOnly} onClick={() => setProblemsOnly(!problemsOnly)}>
            Problems only
          </button>
          <span class="legend">
            {Object.entries(SEVERITY_NAMES).map(([severity, name]) => (
              <span key={severity}>
                <Mark severity={severity as Severity} />
                {name}
              </span>
            ))}
          </span>
        </div>
        {shown.placements.length > 0 ? (
          <Grid {...shown} selection={selection} onSelect={setSelection} />
        ) : (
          <p class="empty">{emptyText(fleet)}</p>
        )}
        <p class="note">
          {shown.clusters.length} of {fleet.clusters.length} clusters, problems first. Arrow keys move, Enter opens,
          Escape closes.
        </p>
      </main>
      {selection && (
        <Panel
          key={idOf(selection)}
          selection={selection}
          placement={fleet.placements.find(({ key }) => key === selection.placement)}
          onClose={close}
        />
      )}
    </div>
  );
}

function App(): JSX.Element {
  const { server, fleet, fault } = useFleet();
  const notices = [...(fault ? [fleet ? `This may be out of date: ${fault}` : fault] : []), ...(fleet?.warnings ?? [])];
  const link = fault ? 'Not live' : fleet ? 'Live' : 'Connecting';
  return (
    <div class={fault ? 'page stale' : 'page'}>
      <header>
        <img src="/icon.svg" alt="" width="26" height="26" />
        <h1>Skein</h1>
        <span class="note where">
          {fleet && `${server} · ${fleet.namespace ? `namespace ${fleet.namespace}` : 'all namespaces'}`}
        </span>
        <span role="status" class={`link ${link === 'Live' ? 'good' : 'unknown'}`}>
          {link}
        </span>
        <button class="control" onClick={switchTheme}>
          Light / dark
        </button>
      </header>
      {notices.map((notice) => (
        <p key={notice} role="alert" class="notice busy">
          {notice}
        </p>
      ))}
      {fleet && <Fleet fleet={fleet} />}
    </div>
  );
}

render(<App />, document.body);
