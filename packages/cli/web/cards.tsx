import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { BindingView, MemberView } from '../src/fleet/views.ts';
import { BindingCell, cellAttributes, clusterState, idOf, PlacementHead, type PlacementsProps } from './cells.tsx';
import { counted, Mark } from './marks.tsx';

const FIRST_CLUSTERS = 5;

/** The first few clusters of a list, and a button for the rest. */
function Folded<T>({ clusters, row }: { clusters: T[]; row: (cluster: T) => JSX.Element }): JSX.Element {
  const [open, setOpen] = useState(false);
  const rest = clusters.length - FIRST_CLUSTERS;
  return (
    <>
      {clusters.slice(0, FIRST_CLUSTERS).map(row)}
      {rest > 0 && (
        <button key="more" class="control" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? 'Hide' : 'Show'} {counted(rest, 'more cluster')}
        </button>
      )}
      {open && clusters.slice(FIRST_CLUSTERS).map(row)}
    </>
  );
}

/** For a narrow screen: a card for each placement, with its clusters one below the other, and a card of the clusters. */
export function Cards({ placements, clusters, found, onSelect }: PlacementsProps): JSX.Element {
  const shown = new Set(clusters.map(({ name }) => name));
  const clusterName = (name: string): JSX.Element => (
    <span class={found.has(name) ? 'cluster-name found' : 'cluster-name'}>{name}</span>
  );
  const bindingRow = (placement: string, binding: BindingView): JSX.Element => {
    const at = { placement, cluster: binding.cluster };
    return (
      <button
        key={idOf(at)}
        id={idOf(at)}
        {...cellAttributes(placement, at.cluster, binding)}
        onClick={() => onSelect(at)}
      >
        {clusterName(at.cluster)}
        <BindingCell binding={binding} />
      </button>
    );
  };
  const clusterRow = (cluster: MemberView): JSX.Element => (
    <p key={`cluster:${cluster.name}`} class={`title ${cluster.severity}`}>
      {clusterName(cluster.name)}
      <span class="badge">
        <Mark severity={cluster.severity} />
        {clusterState(cluster)}
      </span>
    </p>
  );
  return (
    <ul class="cards" aria-label="Placements">
      {placements.map((placement) => (
        <li key={placement.key} class="card">
          <button
            id={idOf({ placement: placement.key })}
            class="placement"
            onClick={() => onSelect({ placement: placement.key })}
          >
            <PlacementHead placement={placement} found={found.has(placement.key)} />
          </button>
          <Folded
            clusters={placement.clusters.filter(({ cluster }) => shown.has(cluster))}
            row={(binding) => bindingRow(placement.key, binding)}
          />
        </li>
      ))}
      {clusters.length > 0 && (
        <li key="clusters" class="card">
          <h2 class="label">Clusters</h2>
          <Folded clusters={clusters} row={clusterRow} />
        </li>
      )}
    </ul>
  );
}
