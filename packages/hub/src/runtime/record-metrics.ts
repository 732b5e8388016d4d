import { lazily } from '@skein/kube';
import { Gauge } from 'prom-client';
import type { Stores } from '../state/stores.ts';

let source: Stores | undefined;

const records = lazily(
  () =>
    new Gauge({
      name: 'skein_records',
      help: 'PlacementBindings and Works in the API server. Only the leader counts them.',
      labelNames: ['kind'],
      collect() {
        this.set({ kind: 'PlacementBinding' }, source?.bindings.all().length ?? 0);
        this.set({ kind: 'Work' }, source?.works.all().length ?? 0);
      },
    }),
);

/** Returns the function that ends the export. */
export function exportRecordMetrics(stores: Stores): () => void {
  source = stores;
  records();
  return () => (source = undefined);
}
