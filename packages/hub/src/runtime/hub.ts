import { formatAddress, HUB_MANAGER, VERSION, type Service } from '@skein/common';
import { backoffMs, KubeClient, loadEndpoint, messageOf, requireSupportedVersion, sleep, type Log } from '@skein/kube';
import { Listener } from '../gateway/listener.ts';
import type { Identity } from '../model/identity.ts';
import { BACKOFF } from '../model/timing.ts';
import { install, Installation } from '../state/installation/installation.ts';
import type { HubFlags } from './flags.ts';
import { Leadership } from './leadership/leadership.ts';
import { Term, type TermContext } from './term.ts';

/** The hub's process: it installs what it needs, stands by with warm caches, and serves agents while it leads. */
export class Hub implements Service {
  readonly #flags: HubFlags;
  readonly #log: Log;
  #starting = 'starting';
  #term: Term | undefined;

  constructor(flags: HubFlags, log: Log) {
    this.#flags = flags;
    this.#log = log;
  }

  notReady(): string | undefined {
    return this.#term ? this.#term.notReady() : this.#starting;
  }

  async run(signal: AbortSignal): Promise<void> {
    const [flags, log] = [this.#flags, this.#log];
    const endpoint = await loadEndpoint({ kubeconfig: flags.kubeconfig, inClusterFirst: true });
    const client = new KubeClient(endpoint, HUB_MANAGER);
    const listener = await Listener.bind(flags.grpcListen);
    // Over plain HTTP something in between adds the credentials, and would add the hub's to every caller's request.
    if (flags.proxyListen && !endpoint.server.startsWith('https:'))
      throw new Error("--proxy-listen needs a kubeconfig that reaches the hub's API server over https");
    const proxyListener = flags.proxyListen ? await Listener.bind(flags.proxyListen, '--proxy-listen') : undefined;
    signal.addEventListener('abort', () => [listener, proxyListener].forEach((each) => each?.refuse()));
    log.info('starting', { version: VERSION, apiServer: client.server, grpc: formatAddress(listener.address) });

    const identity = await this.#install(client, signal);
    if (!identity) return;
    const installation = new Installation(client, log, identity);
    const leadership = new Leadership(client, log, flags, listener.address, proxyListener?.address);
    await this.#runTerms({ flags, log, endpoint, listener, proxyListener, installation, leadership }, signal);
    installation.stop();
    await leadership.resign();
  }

  /** Tries until it works: the API server may well start after the hub. */
  async #install(client: KubeClient, signal: AbortSignal): Promise<Identity | undefined> {
    for (let failures = 1; !signal.aborted; failures++) {
      try {
        await requireSupportedVersion(client);
        return await install(client, this.#log, signal);
      } catch (error) {
        const cause = `cannot install the hub's CRDs and identity: ${messageOf(error)}`;
        if (cause !== this.#starting && !signal.aborted) this.#log.warn(`${cause}; retrying`);
        this.#starting = cause;
        await sleep(backoffMs(failures, BACKOFF.firstMs, BACKOFF.maxMs), signal);
      }
    }
    return undefined;
  }

  /** Rejects at once when the lease is lost, which ends the process. */
  async #runTerms(context: TermContext, signal: AbortSignal): Promise<void> {
    const { installation, leadership } = context;
    while (!signal.aborted) {
      const replaced = AbortSignal.any([installation.replaced, leadership.rollback]);
      this.#term = new Term(context);
      await this.#term.run(AbortSignal.any([signal, replaced]));
      if (!signal.aborted) this.#log.warn('starting afresh', { cause: replaced.reason, role: leadership.role });
    }
  }
}
