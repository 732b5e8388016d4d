import { lazily } from '@skein/kube';
import { Counter, Gauge } from 'prom-client';

export const metrics = lazily(() => ({
  connected: new Gauge({ name: 'skein_agent_connected', help: '1 while the stream to the hub is open.' }),
  standingBy: new Gauge({ name: 'skein_agent_standing_by', help: '1 while another agent works in place of this one.' }),
  objects: new Gauge({ name: 'skein_agent_objects', help: 'Objects that the agent holds.' }),
  applies: new Counter({
    name: 'skein_agent_applies_total',
    help: 'Attempts to write a manifest, by result.',
    labelNames: ['result'],
  }),
  hooks: new Counter({
    name: 'skein_agent_hooks_total',
    help: 'Hooks that have ended, by result.',
    labelNames: ['result'],
  }),
  checks: new Counter({
    name: 'skein_agent_checks_total',
    help: "Evaluations of rollouts' checks, by result.",
    labelNames: ['result'],
  }),
  deletes: new Counter({ name: 'skein_agent_deletes_total', help: 'Objects deleted.' }),
  driftSeen: new Counter({ name: 'skein_agent_drift_detected_total', help: 'Times that an object drifted.' }),
  configRestarts: new Counter({
    name: 'skein_agent_config_restarts_total',
    help: 'Workloads restarted because their config changed.',
  }),
  driftRepaired: new Counter({ name: 'skein_agent_drift_repaired_total', help: 'Times that drift was repaired.' }),
}));

export const certificateExpiry = lazily(
  () =>
    new Gauge({
      name: 'skein_agent_certificate_expiry_timestamp_seconds',
      help: "When the agent's certificate expires.",
    }),
);

/** A hub uses the name above for its members' certificates. */
export const regionCertificateExpiry = lazily(
  () =>
    new Gauge({
      name: 'skein_region_certificate_expiry_timestamp_seconds',
      help: "When this hub's certificate for its parent expires.",
    }),
);
