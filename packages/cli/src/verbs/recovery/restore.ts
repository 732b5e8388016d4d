import {
  ANNOTATIONS,
  counted,
  HUB_LEASE,
  HUB_NAMESPACE,
  listSome,
  MEMBER_CLUSTERS,
  objectKey,
  readHubInfo,
} from '@skein/common';
import {
  decodeIdentity,
  IDENTITY_SECRET,
  identitySecret,
  installCrd,
  wantedCrds,
  whenEstablished,
  type Identity,
} from '@skein/hub/installation';
import {
  CRDS,
  ensureNamespace,
  ignoreCodes,
  LEASES,
  SECRETS,
  sleep,
  type KubeClient,
  type KubeObject,
  type Lease,
} from '@skein/kube';
import { displayName } from '../../files/text.ts';
import { confirm } from '../../shell/confirm.ts';
import { AnswerIsNo, invalid } from '../../shell/exit.ts';
import { note, print, warn } from '../../shell/output.ts';
import { readArchive } from './archive.ts';
import { Loader } from './loader.ts';
import { restoreSteps } from './restore-order.ts';

const ADOPTION_MS = 30_000;
const IDENTITY_KEY = objectKey({ ...SECRETS, metadata: IDENTITY_SECRET });

/** `undefined` when the Secret is missing or damaged. */
function hubIdOf(secret: KubeObject | undefined): string | undefined {
  try {
    return secret && decodeIdentity(secret).hubId;
  } catch {
    return undefined;
  }
}

/**
 * Asks before replacing the identity of a hub that has members. A hub without members only made its identity at
 * start-up.
 */
async function confirmTakeover(client: KubeClient, saved: KubeObject[], options: { yes?: boolean }): Promise<void> {
  const enrolmentOf = ({ metadata }: KubeObject): string | undefined => metadata.annotations?.[ANNOTATIONS.enrolment];
  const kept = new Set([undefined, ...saved.map(enrolmentOf)]);
  const members = (await client.list(MEMBER_CLUSTERS).catch(ignoreCodes(404))) ?? [];
  const cutOff = members.filter((member) => !kept.has(enrolmentOf(member))).map(({ metadata }) => metadata.name);
  if (cutOff.length === 0) return;
  note(`${client.server} is another hub, with members of its own: ${listSome(cutOff)}.`);
  note('Restoring destroys its identity and cuts them off. Their workloads stay.');
  await confirm("Replace this hub's identity?", options);
}

/** Restores the identity, unless the hub already has the same ID: its CA may have been rotated since the backup. */
async function restoreIdentity(client: KubeClient, identity: Identity): Promise<void> {
  for (;;) {
    const live = await client.get(SECRETS, IDENTITY_SECRET);
    if (hubIdOf(live) === identity.hubId) return;
    // A hub that is starting may write first.
    await client[live ? 'update' : 'create'](SECRETS, identitySecret(identity, live)).catch(ignoreCodes(409));
  }
}

/** Waits until a running hub has loaded the restored identity, so that it makes no revision under its previous one. */
async function whenAdopted(client: KubeClient, { hubId }: Identity): Promise<void> {
  for (const deadline = Date.now() + ADOPTION_MS; Date.now() < deadline; await sleep(100)) {
    const lease = await client.get<Lease>(LEASES, { namespace: HUB_NAMESPACE, name: HUB_LEASE });
    if (!lease?.spec?.holderIdentity || (await readHubInfo(client))?.hubId === hubId) return;
  }
  warn('no hub has taken up the restored identity yet: check that skein-hub is running');
}

export async function restore(client: KubeClient, path: string, options: { yes?: boolean }): Promise<void> {
  const { header, objects } = await readArchive(path);
  const secret = objects.find((object) => objectKey(object) === IDENTITY_KEY);
  if (!secret || !hubIdOf(secret)) throw invalid(`${displayName(path)} holds no usable hub identity: it is damaged`);
  const identity = decodeIdentity(secret);
  if (hubIdOf(await client.get(SECRETS, IDENTITY_SECRET)) !== identity.hubId)
    await confirmTakeover(client, objects, options);

  note(`Restoring the backup of ${header.takenAt} into ${client.server}`);
  await ensureNamespace(client, HUB_NAMESPACE);
  const installed = new Set((await client.list(CRDS, { metadataOnly: true })).map(({ metadata }) => metadata.name));
  await Promise.all(
    wantedCrds().map((crd) =>
      installed.has(crd.metadata.name) ? whenEstablished(client, crd.metadata.name) : installCrd(client, crd),
    ),
  );

  const { users, skein } = restoreSteps(objects.filter((object) => object !== secret));
  const loader = new Loader(client);
  for (const step of users) await loader.load(step);
  await restoreIdentity(client, identity);
  await whenAdopted(client, identity);
  for (const step of skein) await loader.load(step);

  print(`Restored the identity and ${counted(loader.created, 'object')}; ${loader.existing} existed and were left.`);
  for (const failure of loader.failures) warn(failure);
  if (loader.failures.length > 0)
    throw new AnswerIsNo(`The hub refused ${counted(loader.failures.length, 'object')}. Fix that and restore again.`);
  note('Agents reconnect once their hub address leads here. Members that are ahead keep what they have:');
  note('see "kubectl skein status -A", then "kubectl skein rewind" and "kubectl skein prune".');
}
