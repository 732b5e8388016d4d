import type { HealthResult } from '../model/contract.ts';
import { fieldsOf, numberOf, recordsOf } from '../model/fields.ts';

/**
 * Whether an object that has been updated may still use what its earlier spec referred to. A healthy one does while it
 * has older pods, as under a partition, a pause or `OnDelete`.
 */
export function usesEarlierSpec(groupKind: string, observed: unknown, health: HealthResult['health']): boolean {
  const status = fieldsOf(fieldsOf(observed)['status']);
  switch (groupKind) {
    // An Ingress has no pods, and its health only says whether it has an address.
    case 'networking.k8s.io/Ingress':
      return false;
    case 'batch/CronJob':
      return observed === undefined || recordsOf(status['active']).length > 0;
    case 'apps/DaemonSet':
      return (
        health !== 'Healthy' || numberOf(status['updatedNumberScheduled']) < numberOf(status['currentNumberScheduled'])
      );
    case 'apps/Deployment':
    case 'apps/StatefulSet':
      return health !== 'Healthy' || numberOf(status['updatedReplicas']) < numberOf(status['replicas']);
    default:
      return health !== 'Healthy' || numberOf(status['updatedReplicas'], Infinity) < numberOf(status['replicas']);
  }
}
