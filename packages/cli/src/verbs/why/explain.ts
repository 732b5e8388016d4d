import { compareText, describeObject, describePlacement, listSome, type PlacementSpec } from '@skein/common';
import { whyNeverPlaced, whyNeverSent } from '@skein/hub';
import { freezeStatus, memberStatus } from '../../fleet/fleet-view.ts';
import { objectViews } from '../../fleet/object-view.ts';
import { readOwners, readPlaced, readPlacedOn } from '../../fleet/placed-object.ts';
import type { Reader } from '../../fleet/reader.ts';
import { readMember } from '../../fleet/records.ts';
import { bySeverity } from '../../fleet/severity.ts';
import type { ObjectTarget, Target } from '../../fleet/target.ts';
import type { Detail, Finding } from '../../fleet/views.ts';
import { explainPlaced } from './findings.ts';
import { adviceFor, sentence } from './wording.ts';

const RELATED_KINDS = ['HorizontalPodAutoscaler', 'PodDisruptionBudget'] satisfies PlacementSpec['includeRelated'];

async function explainObject(reader: Reader, target: ObjectTarget, cluster: string | undefined): Promise<Finding[]> {
  const { object, owners, others, dataFor, isTenant } = await readOwners(reader, target);
  if (owners.length > 0) return owners.flatMap((placed) => explainPlaced(placed, { key: target.key, cluster }));

  const subject = describeObject(target.key);
  const never = object && whyNeverPlaced(object);
  if (never) {
    const message = sentence(`${subject} is ${whyNeverSent(object) ? 'never' : 'not'} placed`, never);
    return [{ reason: 'NeverPlaced', severity: 'idle', message, clusters: [] }];
  }
  if (dataFor.length > 0)
    return dataFor.map(({ placement, index, clusters }) => ({
      reason: 'DataSource',
      severity: 'idle',
      message: `${subject} is not placed, since its name fits overrides[${index}].dataFrom of ${describePlacement(placement)}. Its data goes to ${listSome(clusters) || 'no cluster now'}.`,
      placement,
      clusters,
      advice: clusters.length > 0 ? undefined : 'To place it as it is, name it in spec.resources.',
    }));
  const { namespace } = target.at;
  const advice = [
    others.length > 0
      ? `Add it to spec.resources of ${listSome(others.map(describePlacement))}.`
      : `Create a ${namespace ? `Placement in ${namespace}; with "spec: {}" it takes the whole namespace` : 'ClusterPlacement for it'}.`,
    ...(others.length > 0 && RELATED_KINDS.some((kind) => kind === target.resource.kind)
      ? [`Or list ${target.resource.kind} in spec.includeRelated there, and it follows its workload.`]
      : []),
    ...(isTenant ? ['A ClusterPlacement that you may not read could select it.'] : []),
  ].join(' ');
  return [
    {
      reason: 'NotSelected',
      severity: 'bad',
      message: `No Placement selects ${subject}, and nothing that is placed refers to it.`,
      clusters: [],
      advice,
    },
  ];
}

async function explainCluster(reader: Reader, name: string): Promise<Finding[]> {
  const member = await readMember(reader, name);
  const [own, freeze] = [memberStatus(member), freezeStatus(member)];
  if (own.severity !== 'good') {
    const advice = adviceFor('ClusterUnreachable', '', name);
    return [{ ...own, message: sentence(`Cluster ${name} is not Ready`, own.message), clusters: [name], advice }];
  }
  const findings: Finding[] = [{ ...own, message: `Cluster ${name} is Ready.`, clusters: [name] }];
  if (freeze)
    findings.push({
      ...freeze,
      message: sentence(`Cluster ${name} takes no changes`, freeze.message),
      clusters: [name],
    });
  for (const placed of await readPlacedOn(reader, member)) findings.push(...explainPlaced(placed, { cluster: name }));
  return findings.sort(bySeverity);
}

export async function explain(reader: Reader, target: Target, cluster: string | undefined): Promise<Finding[]> {
  if (target.type === 'cluster') return explainCluster(reader, target.name);
  if (target.type === 'object') return explainObject(reader, target, cluster);
  return explainPlaced(await readPlaced(reader, target.key, cluster), { cluster });
}

/** For the page: why a placement stands as it does and, on one cluster, each of its objects. */
export async function readDetail(reader: Reader, key: string, cluster: string | undefined): Promise<Detail> {
  const placed = await readPlaced(reader, key, cluster);
  const objects = cluster ? placed.copies.flatMap(({ works, view }) => objectViews(works, view)) : [];
  return {
    findings: explainPlaced(placed, { cluster }),
    objects: objects.sort((a, b) => bySeverity(a, b) || compareText(a.object, b.object)),
  };
}
