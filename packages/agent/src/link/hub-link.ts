import { status } from '@grpc/grpc-js';
import { formatAddress, type Address } from '@skein/common';
import { backoffMs, messageOf, sleep, Topic, type Log } from '@skein/kube';
import { expiresAtMs, renewAtMs } from '../identity/certificate.ts';
import type { Enroller } from '../identity/enroller.ts';
import type { Member } from '../member/member.ts';
import { certificateExpiry, metrics, regionCertificateExpiry } from '../metrics/metrics.ts';
import type { PodSources } from '../pods/answer.ts';
import { Session, type Ending } from './session.ts';

/** A stream that ends sooner than this does not reset the back-off, since two agents may be displacing each other. */
const STEADY_MS = 2000;
const LONGEST_SLEEP_MS = 3_600_000;

export function reconnectDelayMs(failures: number): number {
  return backoffMs(failures, 50, 3000);
}

/** Keeps one stream to the hub open, and the certificate for it valid. */
export class HubLink {
  /** The hub has welcomed a stream. */
  readonly connected = new Topic<void>();
  readonly #hub: Address;
  readonly #enroller: Enroller;
  readonly #member: Member;
  readonly #pods: PodSources;
  readonly #log: Log;
  /** What has been logged during this outage. */
  readonly #said = new Set<string>();

  constructor(hub: Address, enroller: Enroller, member: Member, pods: PodSources, log: Log) {
    this.#hub = hub;
    this.#enroller = enroller;
    this.#member = member;
    this.#pods = pods;
    this.#log = log;
  }

  /** Returns when the signal aborts, or once the agent has joined a different hub. */
  async run(signal: AbortSignal): Promise<void> {
    let failures = 0;
    while (!signal.aborted && this.#enroller.identity.hubId === this.#member.hubId) {
      const { identity } = this.#enroller;
      (this.#member.region ? regionCertificateExpiry : certificateExpiry)().set(expiresAtMs(identity) / 1000);
      const session = new Session(this.#hub, identity, this.#member, this.#pods);
      const close = (): void => session.close();
      signal.addEventListener('abort', close);
      const openedAt = await this.#attend(session);
      const ending = await session.ended;
      signal.removeEventListener('abort', close);
      metrics().connected.set(0);
      if (signal.aborted) return;
      if (openedAt !== undefined && Date.now() - openedAt > STEADY_MS) failures = 0;
      if (this.#enroller.identity.certificatePem !== identity.certificatePem) continue;
      if (!(await this.#explainAndRecover(ending))) await sleep(reconnectDelayMs(++failures), signal);
    }
  }

  /** Renews the certificate when it is due, and then closes the session. Returns when the hub welcomed it, if it did. */
  async #attend(session: Session): Promise<number | undefined> {
    const welcome = await session.welcomed;
    if (!welcome) return undefined;
    const openedAt = Date.now();
    const { certificatePem } = this.#enroller.identity;
    this.#said.clear();
    this.#log.info('connected to the hub', { hub: formatAddress(this.#hub) });
    metrics().connected.set(1);
    this.connected.emit();
    for (let failures = 0; !session.signal.aborted;) {
      try {
        await this.#enroller.trust(welcome.caPems);
        const waitMs = renewAtMs(this.#enroller.identity) - Date.now();
        // A clock far ahead of the hub's makes every certificate look due, so never renew back to back.
        await sleep(Math.min(Math.max(waitMs, 250), LONGEST_SLEEP_MS), session.signal);
        if (waitMs < LONGEST_SLEEP_MS && !session.signal.aborted) await this.#enroller.renew();
        if (this.#enroller.identity.certificatePem !== certificatePem) session.close();
      } catch (error) {
        this.#sayOnce('warn', 'cannot renew the certificate; retrying', messageOf(error));
        await sleep(backoffMs(++failures, 250, 30_000), session.signal);
      }
    }
    return openedAt;
  }

  /** True when the agent has a new certificate to try at once. */
  async #explainAndRecover({ code, details }: Ending): Promise<boolean> {
    const { identity } = this.#enroller;
    const advice =
      `Workloads stay and are still repaired. To join again, run "kubectl skein token create --cluster-name ` +
      `${identity.clusterName}" on the hub and put the token in the agent's token file`;
    if (Date.now() > expiresAtMs(identity)) {
      this.#sayOnce('error', `the agent's certificate has expired. ${advice}`, details);
    } else if (code === status.UNAUTHENTICATED) {
      this.#sayOnce('error', `the hub refuses the agent's certificate. ${advice}`, details);
    } else if (code === status.UNAVAILABLE && /certificate/i.test(details) && !details.includes('the proxy at')) {
      this.#sayOnce('error', `the server at --hub is not the hub that this agent joined. ${advice}`, details);
    } else {
      const mismatch = code === status.FAILED_PRECONDITION;
      if (mismatch) this.#sayOnce('error', "the hub does not speak this agent's protocol: upgrade it first", details);
      else if (code === status.PERMISSION_DENIED) this.#sayOnce('error', 'cannot be a member of this hub', details);
      else this.#sayOnce('warn', 'no connection to the hub; retrying', details);
      return false;
    }
    return this.#enroller.recover().catch((error: unknown) => {
      this.#sayOnce('error', messageOf(error));
      return false;
    });
  }

  #sayOnce(level: 'warn' | 'error', message: string, error?: string): void {
    if (!this.#said.has(message)) this.#log[level](message, { error });
    this.#said.add(message);
  }
}
