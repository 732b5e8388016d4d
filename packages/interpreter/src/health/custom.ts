// The health of a custom kind that has no ResourceInterpreter.
import { getAt, type KubeObject } from '@skein/kube';
import { conventionalHealth } from '../builtin/generic.ts';
import type { HealthResult, StatusShape } from '../model/contract.ts';
import { fieldAt, fieldsOf, isBlank } from '../model/fields.ts';
import { HEALTHY, isUnobserved } from '../model/interpretation.ts';
import { awaitedHealth, catalogueEntry, checkedHealth } from './catalogue-rule.ts';
import type { Entry } from './catalogue.ts';
import { withoutFormerParents } from './former-parents.ts';
import { generalHealth } from './general.ts';
import type { Part } from './status-parts.ts';

/** The groups with a dot that Kubernetes serves itself. No CRD can have a group without one. */
const BUILT_IN_GROUP =
  /^([^.]*|(admissionregistration|apiextensions|apiregistration|certificates|coordination|discovery|events|flowcontrol\.apiserver|internal\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage|storagemigration)\.k8s\.io)\//;

export function isBuiltInGroup(groupKind: string): boolean {
  return BUILT_IN_GROUP.test(groupKind);
}

const NO_STATUS =
  'it has no status, so its operator has not seen it; if this kind never gets one, give it a ResourceInterpreter with rules.health.statusOptional';

interface Rules {
  shape: StatusShape;
  statusPath: string;
  replicasPath: string;
}

function byRules(
  object: KubeObject,
  status: Part,
  { entry, shape, statusPath, replicasPath }: Rules & { entry: Entry },
): HealthResult {
  const checked = checkedHealth(object, entry);
  if (checked) return { ...checked, rule: 'catalogue' };
  if (isBlank(status.fields)) {
    if (entry.statusOptional) return { ...HEALTHY, rule: 'catalogue' };
    const awaited =
      entry.awaits !== undefined || (statusPath === '/status' && shape.subresource && shape.fields?.length !== 0);
    return awaited ? { health: 'Progressing', field: status.field, message: NO_STATUS } : HEALTHY;
  }
  const general = generalHealth(object, status, shape.fields ?? []);
  const awaited = general.health === 'Unhealthy' ? undefined : awaitedHealth(object, entry);
  const found = awaited ? { ...awaited, rule: 'catalogue' } : general;
  // Many operators report an object that has no replicas as not available.
  const scaledToZero = getAt(object, replicasPath) === 0 && !status.fields['replicas'];
  return scaledToZero && found.health === 'Progressing' && !isUnobserved(found)
    ? { ...found, resting: 'it has no replicas' }
    : found;
}

/**
 * The catalogue and the general rule only ever add to the kstatus conventions: they pass nothing that those hold back,
 * and excuse no failure. So a release that knows more of a kind cannot set off a removal or a step of a rollout.
 */
export function customHealth(groupKind: string, rules: Rules): (object: KubeObject) => HealthResult {
  const { statusPath } = rules;
  const entry: Entry = (statusPath === '/status' && catalogueEntry(groupKind)) || { kinds: [] };
  const field = fieldAt(statusPath);
  const judge = (object: KubeObject): HealthResult => {
    const fields = fieldsOf(getAt(object, statusPath));
    const conventional = conventionalHealth(object, fields, field);
    if (conventional.health === 'Unhealthy' || isUnobserved(conventional)) return conventional;
    const found = byRules(object, { field, fields, inList: false }, { ...rules, entry });
    // The operator has not called it Stalled, so Helm and Flux would go on waiting for it on one cluster.
    if (found.health === 'Unhealthy') return { ...found, retried: true };
    const passes = found.health === 'Healthy' || found.resting !== undefined;
    return passes && conventional.health !== 'Healthy' ? conventional : found;
  };
  return (object) => ({ rule: 'general', ...judge(entry.keepsFormerParents ? withoutFormerParents(object) : object) });
}
