import { lazily } from '@skein/kube';
import { Counter, Gauge } from 'prom-client';
import type { Plans } from '../state/plans.ts';

let source: Plans | undefined;

const metrics = lazily(() => {
  const unschedulable: Gauge = new Gauge({
    name: 'skein_unschedulable_replicas',
    help: 'Replicas that find no room on their cluster, in Placements that go by capacity. Only the leader counts them.',
    collect: () => unschedulable.set(source?.all().reduce((all, { capacity }) => all + (capacity?.short ?? 0), 0) ?? 0),
  });
  const moved = new Counter({
    name: 'skein_moved_replicas_total',
    help: 'Replicas that were moved because they were unschedulable, or back to a preferred cluster.',
    labelNames: ['reason'],
  });
  for (const reason of ['Unschedulable', 'Preferred']) moved.inc({ reason }, 0);
  return { moved };
});

/** Returns the function that ends the export. */
export function exportCapacityMetrics(plans: Plans): () => void {
  const { moved } = metrics();
  source = plans;
  plans.published.listen(({ plan }) => {
    for (const [reason, replicas] of Object.entries(plan?.capacity?.moved ?? {})) moved.inc({ reason }, replicas);
  });
  return () => (source = undefined);
}
