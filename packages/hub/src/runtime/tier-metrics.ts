import { lazily } from '@skein/kube';
import { Counter, Gauge } from 'prom-client';
import type { Fleet } from '../state/fleet.ts';

let leading: Fleet | undefined;

const metrics = lazily(() => {
  const leaves: Gauge = new Gauge({
    name: 'skein_leaf_clusters',
    help: "The members of this hub's regions. Those of a silent region are not Ready. Only the leader counts them.",
    labelNames: ['ready'],
    collect() {
      let [total, ready] = [0, 0];
      for (const { info, reachable } of leading?.all() ?? []) {
        total += info?.leaves?.total ?? 0;
        ready += reachable ? (info?.leaves?.ready ?? 0) : 0;
      }
      leaves.set({ ready: 'true' }, ready);
      leaves.set({ ready: 'false' }, total - ready);
    },
  });
  return {
    reports: new Counter({ name: 'skein_region_reports_total', help: 'Reports of objects that regions have sent.' }),
  };
});

/** Returns the function that ends the export. */
export function exportTierMetrics(fleet: Fleet): () => void {
  leading = fleet;
  const { reports } = metrics();
  fleet.objectReported.listen(({ member }) => {
    if (member.isRegion) reports.inc();
  });
  return () => (leading = undefined);
}
