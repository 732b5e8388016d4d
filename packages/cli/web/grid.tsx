import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { MemberView } from '../src/fleet/views.ts';
import type { Selection } from './api.ts';
import { BindingCell, cellAttributes, clusterState, idOf, PlacementHead, type PlacementsProps } from './cells.tsx';
import { Mark } from './marks.tsx';

/** With more clusters, a cell is only its mark. */
const MOST_ROOMY_COLUMNS = 7;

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

function ClusterHead({ cluster, roomy, found }: { cluster: MemberView; roomy: boolean; found: boolean }): JSX.Element {
  const state = clusterState(cluster);
  return (
    <th scope="col" class={cluster.severity} title={`${cluster.name}: ${state}`}>
      <span class={found ? 'cluster-name found' : 'cluster-name'}>{cluster.name}</span>
      {roomy && (
        <span class="note">
          {cluster.severity !== 'good' && <Mark severity={cluster.severity} />}
          {[state, cluster.kubernetesVersion].filter(Boolean).join(' · ')}
        </span>
      )}
    </th>
  );
}

/** Placements by clusters. It is one stop for the Tab key. */
export function Grid({ placements, clusters, found, selection, onSelect }: PlacementsProps): JSX.Element {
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
              <ClusterHead key={cluster.name} cluster={cluster} roomy={roomy} found={found.has(cluster.name)} />
            ))}
          </tr>
        </thead>
        <tbody>
          {placements.map((placement) => {
            const bindings = new Map(placement.clusters.map((binding) => [binding.cluster, binding]));
            return (
              <tr key={placement.key}>
                <th scope="row">
                  <button {...button({ placement: placement.key })} class="placement">
                    <PlacementHead placement={placement} found={found.has(placement.key)} />
                  </button>
                </th>
                {placement.clustersOmitted && clusters.length > 0 && (
                  <td colSpan={clusters.length} class="note">
                    Choose the Placement to see how it stands on its clusters.
                  </td>
                )}
                {(placement.clustersOmitted ? [] : clusters).map(({ name }) => {
                  const binding = bindings.get(name);
                  return (
                    <td key={name}>
                      <button
                        {...button({ placement: placement.key, cluster: name })}
                        {...cellAttributes(placement.key, name, binding)}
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
