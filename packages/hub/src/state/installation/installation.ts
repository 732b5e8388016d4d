import { X509Certificate } from 'node:crypto';
import { ANNOTATIONS, MEMBER_CLUSTERS } from '@skein/common';
import {
  Cache,
  CRDS,
  ignoreCodes,
  jsonEqual,
  lazily,
  messageOf,
  SECRETS,
  Topic,
  WorkQueue,
  type KubeClient,
  type KubeObject,
  type Log,
} from '@skein/kube';
import { Gauge } from 'prom-client';
import { decodeIdentity, IDENTITY_SECRET, identitySecret, newIdentity, type Identity } from '../../model/identity.ts';
import { IDENTITY } from '../../model/timing.ts';
import { INTERPRETERS_CRD } from '../interpreters/deletions.ts';
import { installCrd, wantedCrds, whenEstablished } from './crds.ts';
import { ensureLeaseReaders } from './lease-readers.ts';
import { ensureHubNamespace } from './namespace.ts';

const IDENTITY_KEY = 'identity';

const caExpiry = lazily(
  () => new Gauge({ name: 'skein_ca_expiry_timestamp_seconds', help: "When the hub's CA expires." }),
);

/** Makes the hub's CRDs, namespace and identity, as far as they are missing or old. Replicas may race here. */
export async function install(client: KubeClient, log: Log, signal: AbortSignal): Promise<Identity> {
  await ensureHubNamespace(client);
  const installing = wantedCrds().map(async (crd) => {
    if (await installCrd(client, crd, signal)) log.info('installed a CRD', { name: crd.metadata.name });
  });
  await Promise.all([...installing, ensureLeaseReaders(client, log)]);
  for (;;) {
    const secret = await client.get(SECRETS, IDENTITY_SECRET);
    if (secret) return decodeIdentity(secret);
    const created = await client.create(SECRETS, identitySecret(await newIdentity())).catch(ignoreCodes(409));
    if (!created) continue;
    const members = await client.list(MEMBER_CLUSTERS, { metadataOnly: true });
    if (members.some(({ metadata }) => metadata.annotations?.[ANNOTATIONS.enrolment]))
      log.error(
        'made a new identity, which existing members do not know: run "kubectl skein restore" to get theirs back',
      );
    else log.info('made a new identity');
  }
}

/**
 * Follows the stored identity, and puts back the namespace, the identity or a CRD when someone deletes it.
 * Every replica does, since there can be no leader without the namespace.
 */
export class Installation {
  /** The hub has other CAs, and is otherwise the same hub. */
  readonly authoritiesChanged = new Topic<void>();
  readonly #client: KubeClient;
  readonly #log: Log;
  readonly #secrets: Cache;
  readonly #crds: Cache;
  readonly #queue: WorkQueue;
  readonly #wanted = new Map(wantedCrds().map((crd) => [crd.metadata.name, crd]));
  /** The last UID of each thing kept. */
  readonly #uids = new Map<string, string | undefined>();
  #replaced = new AbortController();
  #identity: Identity;

  constructor(client: KubeClient, log: Log, identity: Identity) {
    const { namespace, name } = IDENTITY_SECRET;
    this.#client = client;
    this.#log = log;
    this.#identity = identity;
    this.#secrets = new Cache(client, SECRETS, { namespace, fieldSelector: `metadata.name=${name}`, log });
    this.#crds = new Cache(client, CRDS, { metadataOnly: true, keep: withNameOnly, log });
    this.#queue = new WorkQueue({
      name: 'installation',
      reconcile: (key) => (key === IDENTITY_KEY ? this.#keepIdentity() : this.#keepCrd(key)),
      concurrency: 4,
      maxDelayMs: IDENTITY.putBackRetryMs,
      log,
    });
    void this.#secrets.whenSynced().then(() => this.#queue.add(IDENTITY_KEY));
    void this.#crds.whenSynced().then(() => this.#wanted.forEach((_, crd) => this.#queue.add(crd)));
    this.#secrets.onChange(() => this.#queue.add(IDENTITY_KEY));
    this.#crds.onChange((current, previous) => this.#queue.add((current ?? previous)?.metadata.name ?? ''));
  }

  get identity(): Identity {
    return this.#identity;
  }

  /** Aborts, with the cause, when the hub next gets another identity or something that was deleted is back. */
  get replaced(): AbortSignal {
    return this.#replaced.signal;
  }

  stop(): void {
    this.#secrets.stop();
    this.#crds.stop();
    void this.#queue.stop();
  }

  async #keepIdentity(): Promise<void> {
    const secret = this.#secrets.get(IDENTITY_SECRET);
    if (!secret) {
      await ensureHubNamespace(this.#client);
      await this.#secrets.create(identitySecret(this.#identity));
      return void this.#log.warn('the identity Secret was deleted, and has been put back');
    }
    const previous = this.#identity;
    try {
      this.#identity = decodeIdentity(secret);
    } catch (error) {
      return void this.#log.error(`${messageOf(error)}, or delete it while this hub runs with the last good one`);
    }
    const { hubId, digestKey, authority } = this.#identity;
    caExpiry().set(new X509Certificate(authority.certificatePem).validToDate.getTime() / 1000);
    const recreated = this.#isRecreated(IDENTITY_KEY, secret);
    if (hubId !== previous.hubId || digestKey !== previous.digestKey) this.#replace('another identity was restored');
    else if (recreated) this.#replace('the identity Secret was recreated');
    else if (!jsonEqual(this.#identity, previous)) this.authoritiesChanged.emit();
  }

  async #keepCrd(name: string): Promise<void> {
    const [wanted, live] = [this.#wanted.get(name), this.#crds.get({ name })];
    if (!wanted) return;
    if (!live) {
      await this.#crds.create(wanted);
      return void this.#log.warn('a CRD was deleted, and has been put back', { name });
    }
    // This CRD starts no new term, because ResourceInterpreters are put back from memory, which a new term would lose.
    if (name === INTERPRETERS_CRD) return;
    if (this.#uids.has(name) && this.#uids.get(name) !== live.metadata.uid) await whenEstablished(this.#client, name);
    if (this.#isRecreated(name, live)) this.#replace(`the CRD ${name} was recreated`);
  }

  #isRecreated(key: string, { metadata: { uid } }: KubeObject): boolean {
    const before = this.#uids.get(key) ?? uid;
    this.#uids.set(key, uid);
    return before !== uid;
  }

  #replace(cause: string): void {
    const replaced = this.#replaced;
    this.#replaced = new AbortController();
    replaced.abort(cause);
  }
}

function withNameOnly({ apiVersion, kind, metadata: { name, uid, resourceVersion } }: KubeObject): KubeObject {
  return { apiVersion, kind, metadata: { name, uid, resourceVersion } };
}
