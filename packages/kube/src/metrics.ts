// Metrics under the names that client-go and controller-runtime use, so that existing dashboards work.
import { Counter, Gauge, Histogram } from 'prom-client';

/** Registers a metric on first use, so that a program exports only what it measures. */
export function lazily<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

export const restRequests = lazily(
  () =>
    new Counter({
      name: 'rest_client_requests_total',
      help: 'Requests to the API server.',
      labelNames: ['method', 'code'],
    }),
);

export const LATENCY_BUCKETS = [0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1, 5, 10, 60];

export const queueMetrics = lazily(() => {
  const queue = { labelNames: ['name'] };
  const controller = { labelNames: ['controller'] };
  const buckets = LATENCY_BUCKETS;
  return {
    depth: new Gauge({ name: 'workqueue_depth', help: 'Keys that wait for a worker.', ...queue }),
    adds: new Counter({ name: 'workqueue_adds_total', help: 'Keys added.', ...queue }),
    retries: new Counter({ name: 'workqueue_retries_total', help: 'Keys added again after a failure.', ...queue }),
    waited: new Histogram({ name: 'workqueue_queue_duration_seconds', help: 'Wait for a worker.', buckets, ...queue }),
    worked: new Histogram({
      name: 'workqueue_work_duration_seconds',
      help: 'Time to handle a key.',
      buckets,
      ...queue,
    }),
    reconciles: new Counter({
      name: 'controller_runtime_reconcile_total',
      help: 'Reconciles by result.',
      labelNames: ['controller', 'result'],
    }),
    errors: new Counter({
      name: 'controller_runtime_reconcile_errors_total',
      help: 'Reconciles that failed.',
      ...controller,
    }),
    reconcileTime: new Histogram({
      name: 'controller_runtime_reconcile_time_seconds',
      help: 'Time per reconcile.',
      buckets,
      ...controller,
    }),
  };
});
