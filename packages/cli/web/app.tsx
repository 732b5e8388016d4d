import { render, type JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { spokenAge, type Freshness } from '../src/fleet/freshness.ts';
import type { Severity } from '../src/fleet/views.ts';
import { useFleet } from './api.ts';
import { Fleet } from './fleet.tsx';
import { restoreTheme, switchTheme } from './theme.ts';

const LINKS: Record<Freshness['state'], [text: string, Severity]> = {
  Live: ['Live', 'good'],
  Old: ['Not live', 'unknown'],
  Unverified: ['Unverified', 'busy'],
};

function Notice({ freshness: { state, cause, ageSeconds } }: { freshness: Freshness }): JSX.Element | null {
  if (state === 'Live') return null;
  return (
    <p role="alert" class="notice busy">
      <strong>
        This may be out of date
        {/* A screen reader must not read the notice out again at each second. */}
        <span aria-live="off">{ageSeconds !== undefined && `: it is ${spokenAge(ageSeconds)} old`}</span>.
      </strong>{' '}
      {cause}
    </p>
  );
}

function App(): JSX.Element {
  const { view, fault } = useFleet();
  const { server, fleet, freshness } = view ?? {};
  const [link, severity] = freshness ? LINKS[freshness.state] : fault ? LINKS.Old : ['Connecting', 'unknown'];
  // The age ticks twice a second, which must not draw a large grid again.
  const body = useMemo(() => fleet && <Fleet fleet={fleet} />, [fleet]);
  return (
    <div class={freshness?.state === 'Old' ? 'page stale' : 'page'}>
      <header>
        <img src="/icon.svg" alt="" width="26" height="26" />
        <h1>Skein</h1>
        <span class="note where">
          {fleet && `${server} · ${fleet.namespace ? `namespace ${fleet.namespace}` : 'all namespaces'}`}
        </span>
        <span role="status" class={`link ${severity}`}>
          {link}
        </span>
        <button class="control" onClick={switchTheme}>
          Light / dark
        </button>
      </header>
      {freshness && <Notice freshness={freshness} />}
      {fault && (
        <p role="alert" class="notice busy">
          {fault}
        </p>
      )}
      {body}
    </div>
  );
}

restoreTheme();
render(<App />, document.body);
