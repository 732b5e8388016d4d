import { ANNOTATIONS, caPin, type MemberCluster } from '@skein/common';
import type { Cache, Log } from '@skein/kube';
import type { AgentCertificate } from '../../model/enrolment.ts';
import type { Events } from '../../state/cache/change.ts';
import type { Installation } from '../../state/installation/installation.ts';
import { Controller, watch } from '../framework/controller.ts';

export interface CaRotationOptions {
  log: Log;
  clusters: Cache<MemberCluster>;
  installation: Installation;
  /** An agent has opened its stream with this certificate. */
  connected: Events<AgentCertificate>;
}

/**
 * Annotates each MemberCluster whose agent connects with a certificate from the next CA. That agent has stored the next
 * CA, so it no longer needs the old one. The keys are `CLUSTER/PIN`.
 */
export function caRotationController({ log, clusters, installation, connected }: CaRotationOptions): Controller {
  return new Controller({
    name: 'ca-rotation',
    log,
    concurrency: 4,
    watches: [
      watch(connected, ({ clusterName, authorityPin }) => {
        const next = installation.identity.nextAuthority;
        return next && caPin(next.certificatePem) === authorityPin && `${clusterName}/${authorityPin}`;
      }),
    ],
    async reconcile(key) {
      const [name = '', pin] = key.split('/');
      const cluster = clusters.get({ name });
      if (!cluster || cluster.metadata.annotations?.[ANNOTATIONS.authority] === pin) return;
      await clusters.mergePatch({ name }, { metadata: { annotations: { [ANNOTATIONS.authority]: pin } } });
    },
  });
}
