import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { FleetView, Severity } from '../src/fleet/views.ts';
import type { Selection } from './api.ts';
import { Cards } from './cards.tsx';
import { idOf } from './cells.tsx';
import { narrow, type Shown } from './filter.ts';
import { Grid } from './grid.tsx';
import { counted, Mark, SEVERITY_NAMES } from './marks.tsx';
import { Panel } from './panel.tsx';
import { Summary } from './summary.tsx';

/** Below this width a grid has no room for names, and each Placement gets a card. */
const PHONE = matchMedia('(width < 640px)');

/** A browser takes seconds to draw a grid of a thousand rows and columns, so the rest are drawn when asked for. */
const FIRST_ROWS = 100;
const FIRST_COLUMNS = 200;

function firstOf({ placements, clusters, found }: Shown, phone: boolean): Shown {
  // Cards fold their own clusters.
  return {
    placements: placements.slice(0, FIRST_ROWS),
    clusters: phone ? clusters : clusters.slice(0, FIRST_COLUMNS),
    found,
  };
}

function usePhone(): boolean {
  const [phone, setPhone] = useState(PHONE.matches);
  useLayoutEffect(() => {
    const onChange = (): void => setPhone(PHONE.matches);
    PHONE.addEventListener('change', onChange);
    return () => PHONE.removeEventListener('change', onChange);
  }, []);
  return phone;
}

/** Keeps the focus on a cell that a change of status moves. A browser drops the focus of an element that is moved. */
function useKeptFocus(): void {
  const before = document.activeElement;
  useLayoutEffect(() => {
    if (before instanceof HTMLElement && document.activeElement === document.body) before.focus();
  });
}

function emptyText(fleet: FleetView, { clusters }: Shown, text: string, problemsOnly: boolean): string {
  const kind = problemsOnly ? ' with a problem' : '';
  if (text) return `${clusters.length > 0 ? 'No Placement' : 'Nothing'}${kind} matches "${text}".`;
  if (fleet.placements.length > 0) return 'No Placement has a problem.';
  return fleet.namespace
    ? `No Placements in namespace ${fleet.namespace}. "kubectl skein ui -A" shows all namespaces.`
    : 'No Placements yet. Apply one to the hub, and it shows here.';
}

function Legend(): JSX.Element {
  return (
    <span class="legend">
      {Object.entries(SEVERITY_NAMES).map(([severity, name]) => (
        <span key={severity}>
          <Mark severity={severity as Severity} />
          {name}
        </span>
      ))}
    </span>
  );
}

/** All that is below the header: the summary, the filter, the Placements and the open cell. */
export function Fleet({ fleet }: { fleet: FleetView }): JSX.Element {
  const [selection, setSelection] = useState<Selection>();
  const [text, setText] = useState('');
  const [problemsOnly, setProblemsOnly] = useState(false);
  const search = useRef<HTMLInputElement>(null);
  /** The ID to focus when the panel has closed. On a narrow screen, all else is hidden until then. */
  const returnTo = useRef<string>(undefined);
  const [drawAll, setDrawAll] = useState(false);
  const phone = usePhone();
  const matching = useMemo(() => narrow(fleet, text, problemsOnly), [fleet, text, problemsOnly]);
  const shown = drawAll ? matching : firstOf(matching, phone);
  const isCut =
    shown.placements.length < matching.placements.length || shown.clusters.length < matching.clusters.length;
  const Placements = phone ? Cards : Grid;
  useKeptFocus();

  const close = (focusId: string | undefined = selection && idOf(selection)): void => {
    returnTo.current = focusId;
    setSelection(undefined);
  };
  const clear = (): void => {
    setText('');
    setProblemsOnly(false);
    search.current?.focus();
  };
  useLayoutEffect(() => {
    if (returnTo.current) (document.getElementById(returnTo.current) ?? search.current)?.focus();
    returnTo.current = undefined;
  });
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const typing = event.target === search.current;
      if (event.key === 'Escape') {
        if (selection && !(typing && text)) close();
        else if (text) setText('');
        else setProblemsOnly(false);
      }
      if (event.key !== '/' || typing || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      if (search.current?.checkVisibility()) search.current.focus();
      else close('filter');
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [selection, text]);

  return (
    <div class="body">
      <main>
        <Summary fleet={fleet} />
        <div class="tools">
          <input
            id="filter"
            ref={search}
            type="search"
            aria-label="Filter by Placement, cluster or label"
            aria-keyshortcuts="/"
            placeholder="Filter by name or label"
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
          />
          <button class="control" aria-pressed={problemsOnly} onClick={() => setProblemsOnly(!problemsOnly)}>
            Problems only
          </button>
          {(isCut || drawAll) && (
            <button class="control" aria-pressed={drawAll} onClick={() => setDrawAll(!drawAll)}>
              All rows and columns
            </button>
          )}
          <Legend />
        </div>
        {shown.placements.length + shown.clusters.length > 0 && (
          <Placements {...shown} selection={selection} onSelect={setSelection} />
        )}
        {shown.placements.length === 0 && (
          <div class="empty">
            <p>{emptyText(fleet, shown, text.trim(), problemsOnly)}</p>
            {(text || problemsOnly) && (
              <button class="control" onClick={clear}>
                Show everything
              </button>
            )}
          </div>
        )}
        <p class="note">
          {shown.placements.length} of {counted(fleet.placements.length, 'Placement')} and {shown.clusters.length} of{' '}
          {counted(fleet.clusters.length, 'cluster')}, problems first. {fleet.warnings.join(' ')}{' '}
          <span class="keys">Arrow keys move, Enter opens, / filters, and Escape closes or clears.</span>
        </p>
      </main>
      {selection && (
        <Panel
          key={idOf(selection)}
          selection={selection}
          placement={fleet.placements.find(({ key }) => key === selection.placement)}
          onClose={() => close()}
        />
      )}
    </div>
  );
}
