// What the grid and the cards both say about a placement, a cluster and a placement on a cluster.
import type { JSX } from 'preact';
import type { BindingView, MemberView, PlacementView } from '../src/fleet/views.ts';
import type { Selection } from './api.ts';
import { isProblem, type Shown } from './filter.ts';
import { Badge, counted, Mark, spaced, Stages } from './marks.tsx';

export interface PlacementsProps extends Shown {
  selection: Selection | undefined;
  onSelect: (selection: Selection) => void;
}

export function idOf({ placement, cluster = '' }: Selection): string {
  return `cell:${placement}:${cluster}`;
}

export function nameOf(placement: string): string {
  return placement.replace(/^\//, '');
}

export function clusterState({ reason, marks }: MemberView): string {
  return [spaced(reason), ...marks].join(' · ');
}

/** The last count of a cluster whose state is unknown is not shown as current. */
export function availability({ severity, available, selected }: BindingView): string {
  if (selected === 0) return 'No objects';
  return `${severity === 'unknown' ? '?' : available} of ${counted(selected, 'object')} available`;
}

/** The attributes of the button for a placement on a cluster. */
export function cellAttributes(
  placement: string,
  cluster: string,
  binding: BindingView | undefined,
): JSX.IntrinsicElements['button'] {
  const state = binding ? `${spaced(binding.reason)}, ${availability(binding)}` : 'Not placed';
  const cause = binding && isProblem(binding) && binding.message;
  const label = `${nameOf(placement)} on ${cluster}: ${state}${cause ? `. ${cause}` : ''}`;
  return { class: `cell ${binding?.severity ?? 'absent'}`, 'aria-label': label, title: label };
}

export function PlacementHead({ placement, found }: { placement: PlacementView; found: boolean }): JSX.Element {
  const { namespace, name, revision, objects, availableClusters, scheduledClusters, stages } = placement;
  return (
    <>
      <span class="title">
        <span class={found ? 'placement-name found' : 'placement-name'}>
          {namespace && <span class="namespace">{namespace}/</span>}
          {name}
        </span>
        <Badge of={placement} />
      </span>
      <span class="note">
        {revision ? `Revision ${revision}` : 'No revision'} · {counted(objects, 'object')} · available on{' '}
        {availableClusters} of {counted(scheduledClusters, 'cluster')}
      </span>
      {stages.some(({ phase }) => phase !== 'Complete') && <Stages stages={stages} />}
    </>
  );
}

export function BindingCell({ binding }: { binding: BindingView }): JSX.Element {
  const { severity, reason, message, revision, drifted } = binding;
  const facts = [revision && `Revision ${revision}`, drifted && `${drifted} drifted`].filter(Boolean);
  return (
    <>
      <span class="reason">
        <Mark severity={severity} />
        {spaced(reason)}
      </span>
      <span class="note facts">
        <span>{availability(binding)}</span>
        <span>{facts.join(' · ')}</span>
      </span>
      {isProblem(binding) && message && <span class="cause">{message}</span>}
    </>
  );
}
