import { compareText } from '@skein/common';
import { canonicalJson, getAt, type KubeObject } from '@skein/kube';
import type { Fleet } from '../model/fleet.ts';
import type { HealthResult } from '../model/contract.ts';
import { omitEmpty, recordsOf, textOf, type Fields } from '../model/fields.ts';
import { HEALTHY, progressing, type Interpretation } from '../model/interpretation.ts';
import { named } from '../pods/dependencies.ts';

function entriesOf(status: unknown): Fields[] {
  return recordsOf(getAt(status, '/loadBalancer/ingress'));
}

function hasAddress({ status }: KubeObject): HealthResult {
  return entriesOf(status).length > 0
    ? HEALTHY
    : progressing('it has no load-balancer address', 'status.loadBalancer.ingress');
}

function unite({ members }: Fleet): Fields {
  const entries = new Map(
    members.flatMap(({ status }) => entriesOf(status)).map((entry) => [canonicalJson(entry), entry]),
  );
  const ingress = [...entries].sort(([a], [b]) => compareText(a, b)).map(([, entry]) => entry);
  return { loadBalancer: omitEmpty({ ingress }) };
}

function isLoadBalancer(object: KubeObject): boolean {
  return getAt(object, '/spec/type') === 'LoadBalancer';
}

export const service: Partial<Interpretation> = {
  health: (object) => (isLoadBalancer(object) ? hasAddress(object) : HEALTHY),
  // An override may change the type on a member, but the hub takes addresses only for a LoadBalancer.
  aggregate: (fleet) => (isLoadBalancer(fleet.object) ? unite(fleet) : { loadBalancer: {} }),
};

export const ingress: Partial<Interpretation> = {
  health: hasAddress,
  aggregate: unite,
  dependencies(object) {
    const secrets = recordsOf(getAt(object, '/spec/tls')).map((tls) => textOf(tls['secretName']));
    return named('Secret', object.metadata.namespace, secrets);
  },
};
