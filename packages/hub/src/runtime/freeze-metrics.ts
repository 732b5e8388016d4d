import type { MemberCluster } from '@skein/common';
import { lazily } from '@skein/kube';
import { Gauge } from 'prom-client';
import { freezeOn } from '../decide/freeze/freeze.ts';
import type { Freeze } from '../model/freeze.ts';
import type { Plan } from '../model/plan.ts';

interface Sources {
  clusters: { all(): MemberCluster[] };
  plans: { all(): readonly Plan[] };
}

const CAUSES: Freeze['cause'][] = ['Frozen', 'OutsideWindow', 'InvalidWindow'];
let sources: Sources | undefined;

const gauges = lazily(() => [
  new Gauge({
    name: 'skein_frozen_clusters',
    help: 'Member clusters that take no changes now, by cause. Only the leader counts them.',
    labelNames: ['reason'],
    collect() {
      const causes = sources?.clusters.all().map((cluster) => freezeOn(cluster, Date.now())?.cause) ?? [];
      for (const reason of CAUSES) this.set({ reason }, causes.filter((cause) => cause === reason).length);
    },
  }),
  new Gauge({
    name: 'skein_frozen_placements',
    help: 'Placements with a change that waits for a frozen cluster. Only the leader counts them.',
    collect() {
      const waits = ({ targets }: Plan): boolean => targets.values().some(({ deferred }) => deferred);
      this.set(sources?.plans.all().filter(waits).length ?? 0);
    },
  }),
]);

/** Returns the function that ends the export. */
export function exportFreezeMetrics(leader: Sources): () => void {
  sources = leader;
  gauges();
  return () => (sources = undefined);
}
