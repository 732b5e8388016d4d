import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { BindingView, MemberView, PlacementView } from '../src/fleet/views.ts';
import type { Selection } from './api.ts';
import { Badge, counted, Mark, spaced, Stages } from './marks.tsx';

/** With more clusters, a cell is only its mark. */
const MOST_ROOMY_COLUMNS = 7;

interface Props {
  placements: PlacementView[];
  clusters: MemberView[];
  selection: Selection | undefined;
  onSelect: (selection: Selection) => void;
}

export function idOf({ placement, cluster = '' }: Selection): string {
  return `cell:${placement}:${cluster}`;
}

/** Arrow keys, Home and End move between the cells. */
function moveFocus(event: KeyboardEvent): void {
  const cell = (event.target as HTMLElement).closest<HTMLTableCellElement>('td, th');
  const row = cell?.parentElement as HTMLTableRowElement | undefined;
  if (!cell || !row || event.altKey || event.metaKey) return;
  const inColumn = (other: Element | null): Element | undefined => other?.children[cell.cellIndex];
  const moves: Record<string, Element | null | undefined> = {
    ArrowLeft: cell.previousElementSibling,
    ArrowRight: cell.nextElementSibling,
    ArrowUp: inColumn(row.previousElementSibling),
    ArrowDown: inColumn(row.nextElementSibling),
    Home: row.firstElementChild,
    End: row.lastElementChild,
  };
  if (!(event.key in moves)) return;
  event.preventDefault();
  moves[event.key]?.querySelector('button')?.focus();
}

function ClusterHead({ cluster, roomy }: { cluster: MemberView; roomy: boolean }): JSX.Element {
  const state = [spaced(cluster.reason), ...cluster.marks].join(' · ');
  return (
    <th scope="col" class={cluster.severity} title={`${cluster.name}: ${state}`}>
      <span class="cluster-name">{cluster.name}</span>
      {roomy && <span class="note">{[state, cluster.kubernetesVersion].filter(Boolean).join(' · ')}</span>}
    </th>
  );
}

function PlacementHead({ placement }: { placement: PlacementView }): JSX.Element {
  return (
    <>
      <span class="title">
        <span class="placement-name">
          {placement.namespace && <span class="namespace">{placement.namespace}/</span>}
          {placement.name}
        </span>
        <Badge of={placement} />
      </span>
      <span class="note">
        {placement.revision ? `Revision ${placement.revision}` : 'No revision'} · {counted(placement.objects, 'object')}{' '}
        · {placement.availableClusters} of {counted(placement.scheduledClusters, 'cluster')}
      </span>
      {placement.stages.some(({ phase }) => phase !== 'Complete') && <Stages stages={placement.stages} />}
    </>
  );
}

function BindingCell({ binding }: { binding: BindingView }): JSX.Element {
  const { severity, revision, available, selected, drifted } = binding;
  const facts = [
    revision && `rev ${revision}`,
    `${severity === 'unknown' ? '?' : available}/${selected}`,
    drifted && `${drifted} drifted`,
  ];
  return (
    <>
      <span class="reason">
        <Mark severity={severity} />
        {spaced(binding.reason)}
      </span>
      <span class="note">{facts.filter(Boolean).join(' · ')}</span>
    </>
  );
}

/** Placements by clusters. It is one stop for the Tab key. */
export function Grid({ placements, clusters, selection, onSelect }: Props): JSX.Element {
  const [focused, setFocused] = useState<Selection>();
  const roomy = clusters.length <= MOST_ROOMY_COLUMNS;
  const shown =
    placements.some(({ key }) => key === focused?.placement) &&
    (!focused?.cluster || clusters.some(({ name }) => name === focused.cluster));
  const tabStop = idOf(focused && shown ? focused : { placement: placements[0]?.key ?? '' });
  const button = (at: Selection): JSX.IntrinsicElements['button'] => ({
    id: idOf(at),
    tabIndex: idOf(at) === tabStop ? 0 : -1,
    'aria-current': selection && idOf(at) === idOf(selection),
    onFocus: () => setFocused(at),
    onClick: () => onSelect(at),
  });

  return (
    <div class="scroller">
      <table
        role="grid"
        aria-label="Placements by clusters"
        class={`grid ${roomy ? 'roomy' : 'dense'}`}
        onKeyDown={moveFocus}
      >
        <thead>
          <tr>
            <th scope="col" class="corner">
              Placement
            </th>
            {clusters.map((cluster) => (
              <ClusterHead key={cluster.name} cluster={cluster} roomy={roomy} />
            ))}
          </tr>
        </thead>
        <tbody>
          {placements.map((placement) => {
            const bindings = new Map(placement.clusters.map((binding) => [binding.cluster, binding]));
            return (
              <tr key={placement.key}>
                <th scope="row">
                  <button {...button({ placement: placement.key })}>
                    <PlacementHead placement={placement} />
                  </button>
                </th>
                {clusters.map(({ name }) => {
                  const binding = bindings.get(name);
                  const label = `${placement.key.replace(/^\//, '')} on ${name}: ${binding ? spaced(binding.reason) : 'Not placed'}`;
                  return (
                    <td key={name}>
                      <button
                        {...button({ placement: placement.key, cluster: name })}
                        class={`cell ${binding?.severity ?? 'absent'}`}
                        aria-label={label}
                        title={label}
                      >
                        {roomy && (binding ? <BindingCell binding={binding} /> : <span class="note">Not placed</span>)}
                        {!roomy && binding && binding.severity !== 'good' && <Mark severity={binding.severity} />}
                      </button>
                    </td>
                  );
                })}
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
