import { SkeinError, type Service } from '@skein/common';
import { backoffMs, messageOf, SECRETS, sleep, type KubeClient, type Log } from '@skein/kube';
import { Gauge } from 'prom-client';
import { apiServerSecretName, planCredentials, type ControlPlane } from './credentials.ts';
import { expiryMs, isCurrent, issueSecret } from './issue.ts';
import { generateKeys, keysSecret, keysSecretName, readKeys, type Keys } from './keys.ts';

const CHECK_EVERY_MS = 60_000;

/**
 * Makes a control plane's keys once, and keeps its certificates issued, as Secrets in the hosting cluster.
 * The kubelet updates mounted Secrets and every reader takes up new files, so renewal restarts nothing.
 */
export class CertificateKeeper implements Service {
  readonly #client: KubeClient;
  readonly #plane: ControlPlane;
  readonly #log: Log;
  readonly #expiry = new Gauge({
    name: 'skein_control_plane_certificate_expiry_timestamp_seconds',
    help: 'When the certificates in a Secret of the dedicated control plane expire.',
    labelNames: ['secret'],
  });
  #problem: string | undefined = 'starting';

  constructor(client: KubeClient, plane: ControlPlane, log: Log) {
    this.#client = client;
    this.#plane = plane;
    this.#log = log;
  }

  notReady(): string | undefined {
    return this.#problem;
  }

  async run(signal: AbortSignal): Promise<void> {
    const intervalMs = Math.min(CHECK_EVERY_MS, this.#plane.lifetimeMs / 10);
    for (let failures = 0; !signal.aborted;) {
      try {
        await this.#reconcile();
        this.#problem = undefined;
        failures = 0;
      } catch (error) {
        if (this.#problem !== messageOf(error)) this.#log.error(messageOf(error));
        this.#problem = messageOf(error);
        failures++;
      }
      await sleep(failures > 0 ? backoffMs(failures, 500, intervalMs) : intervalMs, signal);
    }
  }

  async #reconcile(): Promise<void> {
    const plane = this.#plane;
    const keys = (await readKeys(this.#client, plane)) ?? (await this.#createKeys());
    if (keys.etcdMembers !== plane.etcdMembers) {
      throw new SkeinError(
        'InvalidInput',
        `etcd was created with ${keys.etcdMembers} member(s) and cannot become ${plane.etcdMembers}: ` +
          `set controlPlane.etcd.members back, or restore a backup into a new release`,
      );
    }
    for (const credential of planCredentials(plane, keys)) {
      const name = credential.secretName;
      let secret = await this.#client.get(SECRETS, { namespace: plane.namespace, name });
      if (!secret || !isCurrent(secret, credential, plane.lifetimeMs, Date.now())) {
        secret = await this.#client.apply(SECRETS, await issueSecret(plane, credential), { force: true });
        this.#log.info('issued certificates', { secret: name });
      }
      this.#expiry.set({ secret: name }, expiryMs(secret, credential) / 1000);
    }
  }

  async #createKeys(): Promise<Keys> {
    const plane = this.#plane;
    // New keys would overwrite the last copy of the key that decrypts etcd.
    if (await this.#client.get(SECRETS, { namespace: plane.namespace, name: apiServerSecretName(plane) })) {
      throw new SkeinError(
        'InvalidInput',
        `the Secret ${plane.namespace}/${keysSecretName(plane)} is gone, but a control plane was made from it: ` +
          `restore it from your copy, or take a backup of the hub and restore that into a new release`,
      );
    }
    const keys = await generateKeys(plane.etcdMembers);
    await this.#client.create(SECRETS, keysSecret(plane, keys));
    this.#log.info('created the keys; keep a copy of them', { secret: keysSecretName(plane) });
    return keys;
  }
}
