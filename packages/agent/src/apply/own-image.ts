// The agent's own Deployment belongs to its chart. A placement that has it changes the image and nothing else, and
// never creates or deletes it.
import { AGENT_MANAGER, ANNOTATIONS } from '@skein/common';
import { DEPLOYMENTS, getAt, parseJson, type KubeObject, type ObjectName } from '@skein/kube';
import { fieldPolicyFor } from '../fields/field-policy.ts';
import { MARKS } from '../fields/marks.ts';
import { ownEntries } from '../fields/owned.ts';
import type { Entry, Owner, Result } from '../inventory/model.ts';
import { metrics } from '../metrics/metrics.ts';
import { requestedImage, type UpgradeOptions } from '../upgrade/image-request.ts';
import type { ApplyContext, StepOutcome } from './context.ts';
import { APPLIED } from './decide.ts';
import { MARKING_MANAGER } from './write.ts';

type UpgradeContext = ApplyContext & { upgrade: UpgradeOptions };

/** Whether this is the agent's own Deployment, on a member that lets placements change its image. */
export function isOwnDeployment(context: ApplyContext, key: string): context is UpgradeContext {
  return context.upgrade !== undefined && key === `apps/Deployment/${context.namespace}/${context.upgrade.deployment}`;
}

function ownName({ namespace, upgrade }: UpgradeContext): ObjectName {
  return { namespace, name: upgrade.deployment };
}

function agentContainer(live: KubeObject): { name: string; image: string } {
  return getAt(live, '/spec/template/spec/containers/0') as { name: string; image: string };
}

/** Why the live Deployment must be left as it is, although it does not have the image or the hub's label. */
function obstacle(
  context: UpgradeContext,
  entry: Entry,
  owner: Owner,
  live: KubeObject,
  image: string,
): Result | undefined {
  const sync = context.inventory.assignments.get(owner.placement)?.policy.sync;
  const running = agentContainer(live).image;
  if (sync?.dryRun)
    return { state: 'DryRun', message: `dry run: the agent's image would go from ${running} to ${image}` };
  if (live.metadata.annotations?.[ANNOTATIONS.hold] === 'true')
    return {
      state: 'Held',
      message: `it is held on the member: remove the annotation ${ANNOTATIONS.hold} there to resume`,
    };
  if (getAt(live, '/spec/strategy/rollingUpdate/maxUnavailable') !== 0) {
    const message =
      "its strategy would stop this agent before the next has connected: set rollingUpdate.maxUnavailable to 0 on the member, as the agent's chart does";
    return { state: 'ApplyFailed', message };
  }
  if (sync?.whenDrifted === 'Report' && entry.record?.digest === owner.digest && running !== image)
    return {
      state: 'Drifted',
      message: `the agent's image was changed to ${running} on the member: undo that, or set sync.whenDrifted to Repair`,
    };
  // What an earlier agent stored may be older than what the hub wants by now.
  const isCurrent = context.inventory.isCurrent(owner.placement);
  return isCurrent ? undefined : { state: 'Pending', message: "waiting for the hub before changing the agent's image" };
}

export async function applyOwnImage(context: UpgradeContext, entry: Entry, owner: Owner): Promise<StepOutcome> {
  const { client, inventory, observer, hub, log } = context;
  const manifest = parseJson<KubeObject>(owner.json);
  const image = requestedImage(owner.placement, manifest, context.upgrade);
  if (typeof image !== 'string') return { result: image };
  let live = await client.get(DEPLOYMENTS, ownName(context));
  if (!live)
    return {
      result: { state: 'ApplyFailed', message: "the agent's Deployment is gone: install its chart again" },
      requeue: 'poll',
    };

  const isDryRun = inventory.assignments.get(owner.placement)?.policy.sync.dryRun;
  const { name, image: running } = agentContainer(live);
  if (isDryRun || running !== image || live.metadata.labels?.[MARKS.hub] !== hub) {
    const result = obstacle(context, entry, owner, live, image);
    if (result) return { result, requeue: 'poll' };
    // The next agent starts from the stored state, and must find this image there.
    await inventory.stored(entry.key);
    if (!entry.owners.includes(owner)) return { requeue: 0 };
    const { apiVersion, kind } = DEPLOYMENTS;
    const metadata = { ...ownName(context), uid: live.metadata.uid, labels: { [MARKS.hub]: hub } };
    const body = { apiVersion, kind, metadata, spec: { template: { spec: { containers: [{ name, image }] } } } };
    live = await client.patch(DEPLOYMENTS, metadata, 'apply', body, { force: true });
    metrics().applies.inc({ result: 'success' });
    if (running !== image) log.info("changed the agent's own image", { from: running, to: image });
  }
  entry.fieldPolicy ??= fieldPolicyFor(manifest, [], undefined);
  const watchState = observer.watch(entry, DEPLOYMENTS);
  const { uid, owned } = observer.answered(entry, entry.fieldPolicy, live, 'written');
  inventory.setRecord(entry, { uid, placement: owner.placement, digest: owner.digest, owned });
  return { result: APPLIED, requeue: watchState === 'unavailable' ? 'poll' : undefined };
}

/** Leaves the image as it is, and gives up its ownership so that Helm can change it again without a conflict. */
export async function releaseOwnImage(context: UpgradeContext): Promise<void> {
  const { client, hub } = context;
  const live = await client.get(DEPLOYMENTS, ownName(context));
  if (!live || (live.metadata.labels?.[MARKS.hub] !== hub && ownEntries(live).length === 0)) return;
  const { resourceVersion, managedFields = [] } = live.metadata;
  const others = managedFields.filter(({ manager }) => manager !== AGENT_MANAGER);
  const metadata = { resourceVersion, labels: { [MARKS.hub]: null }, managedFields: others };
  await client.patch(DEPLOYMENTS, live.metadata, 'merge', { metadata }, { fieldManager: MARKING_MANAGER });
}
