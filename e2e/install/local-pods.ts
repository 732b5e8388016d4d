// Runs what a chart has installed as local processes, with its own flags, volumes and service account. Only addresses
// and paths are changed, and they dial only loopback. `npm run test:kubelet` runs the charts as real pods.
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CONFIG_MAPS, SECRETS } from '@skein/kube';
import { binaryPath, ManagedProcess, startLoopbackEgress, withLoopbackOnly, type Tool } from '@skein/sandbox';
import { eventually, kubectl, read, reservePort, ROOT, scratchDirectory, type ControlPlane } from '../support/index.ts';

const NO_PROXY_SETTINGS = { HTTPS_PROXY: '', https_proxy: '', NO_PROXY: '', no_proxy: '' };

export interface LocalPod {
  process: ManagedProcess;
  /** Its other containers. */
  sidecars: ManagedProcess[];
  /** Where a port of the container is on loopback. */
  port(containerPort: number): number;
  /** Brings its volumes up to date, as a kubelet does now and then. */
  syncVolumes(): Promise<void>;
  metrics(): Promise<string>;
}

/** The pods of one namespace. A port is the same for all of them, so they find each other, except that for metrics. */
export class LocalPods {
  /** The folder of the programs that pods run from now on, in place of this checkout's. */
  programs: string | undefined;
  readonly #plane: ControlPlane;
  readonly #namespace: string;
  readonly #ports = new Map<number, number>();

  constructor(plane: ControlPlane, namespace: string) {
    this.#plane = plane;
    this.#namespace = namespace;
  }

  /** Runs the init containers to their end, and starts the others. */
  async run(kind: 'Deployment' | 'StatefulSet', name: string, extraArgs: string[] = []): Promise<LocalPod> {
    const workload = await read(this.#plane, {
      apiVersion: 'apps/v1',
      kind,
      metadata: { namespace: this.#namespace, name },
    });
    const { initContainers = [], containers, volumes = [], ...spec } = workload['spec'].template.spec;
    const directory = scratchDirectory(name);
    this.#ports.set(8080, await reservePort());
    for (const { containerPort } of containers.flatMap(({ ports }: any) => ports)) {
      if (!this.#ports.has(containerPort)) this.#ports.set(containerPort, await reservePort());
    }
    // The API server's Service.
    const ports = new Map([...this.#ports, [443, this.#ports.get(6443) ?? 443]]);
    const localise = (text: string) =>
      text
        .replaceAll(/[\w.-]+\.svc(?=:)|0\.0\.0\.0|(?<==)(?=:\d+$)/g, '127.0.0.1')
        .replaceAll(/(?<=:|port=)\d+\b/g, (port) => String(ports.get(Number(port)) ?? port));

    const withMounts = (text: string, { volumeMounts = [] }: any): string =>
      volumeMounts.reduce(
        (local: string, mount: any) => local.replace(mount.mountPath, join(directory, mount.name)),
        text,
      );
    const localiseFile = (file: string, text: string) =>
      file.endsWith('kubeconfig') ? localise(text) : withMounts(text, containers[0]);

    const syncVolumes = async () => {
      for (const volume of volumes) await this.#writeVolume(volume, join(directory, volume.name), localiseFile);
    };
    await eventually(syncVolumes);
    const KUBECONFIG = join(directory, 'service-account');
    if (spec.automountServiceAccountToken !== false) await this.#writeKubeconfig(KUBECONFIG, spec.serviceAccountName);

    const start = async (container: any, moreArgs: string[]) => {
      const env = await this.#environment(container, `${name}-0`);
      for (const [variable, value] of Object.entries(env)) env[variable] = withMounts(value, container);
      const [program, ...args] = [...container.command, ...container.args].map((word: string) => {
        const local = localise(word.replaceAll(/\$\((\w+)\)/g, (_, variable) => env[variable] ?? ''));
        return withMounts(local, container)
          .replace('/opt/skein/bin', this.programs ?? join(ROOT, 'bin'))
          .replace('/opt/skein/', ROOT);
      });
      const egress = program === 'kube-apiserver' ? await startLoopbackEgress() : undefined;
      const onLoopback = program?.startsWith('kube-') ? ['--bind-address=127.0.0.1', ...(egress?.args ?? [])] : [];
      const started = new ManagedProcess({
        name: `${name}/${container.name}`,
        command: program === 'node' ? process.execPath : binaryPath(program as Tool),
        args: [...args, ...onLoopback, ...moreArgs],
        env: withLoopbackOnly({ ...NO_PROXY_SETTINGS, ...egress?.env, KUBECONFIG, ...env }),
        logFile: join(directory, `${container.name}.log`),
      });
      await started.start();
      return started;
    };
    for (const container of initContainers) {
      const init = await start(container, []);
      if ((await init.exited) !== 0) throw new Error(`${init.name} failed:\n${init.tail(10)}`);
      await init.dispose();
    }
    return {
      process: await start(containers[0], extraArgs),
      sidecars: await Promise.all(containers.slice(1).map((container: any) => start(container, []))),
      port: (containerPort) => ports.get(containerPort)!,
      syncVolumes,
      metrics: async () => (await fetch(`http://127.0.0.1:${ports.get(8080)}/metrics`)).text(),
    };
  }

  async #writeVolume(
    { secret, configMap }: any,
    folder: string,
    localise: (file: string, text: string) => string,
  ): Promise<void> {
    const at = { namespace: this.#namespace, name: secret?.secretName ?? configMap.name };
    const source = await this.#plane.client.get(secret ? SECRETS : CONFIG_MAPS, at);
    if (!source && !secret?.optional) throw new Error(`the volume ${at.name} is not there`);
    mkdirSync(folder, { recursive: true });
    for (const [file, value] of Object.entries((source?.['data'] ?? {}) as Record<string, string>)) {
      const text = secret ? atob(value) : value;
      writeFileSync(join(folder, '.new'), localise(file, text));
      renameSync(join(folder, '.new'), join(folder, file));
    }
  }

  async #environment(container: any, podName: string): Promise<Record<string, string>> {
    const fields: Record<string, string> = { 'status.podIP': '127.0.0.1', 'metadata.name': podName };
    const env: Record<string, string> = {};
    for (const { name, value, valueFrom } of container.env ?? []) {
      const key = valueFrom?.secretKeyRef;
      const secret: any =
        key && (await this.#plane.client.get(SECRETS, { namespace: this.#namespace, name: key.name }));
      env[name] = value ?? (key ? atob(secret.data[key.key]) : fields[valueFrom.fieldRef.fieldPath]);
    }
    return env;
  }

  async #writeKubeconfig(path: string, account: string): Promise<void> {
    const token = (await kubectl(this.#plane, `-n ${this.#namespace} create token ${account}`)).trim();
    writeFileSync(path, tokenKubeconfig(this.#plane.server, this.#plane.access.caPem, token));
  }
}

export function tokenKubeconfig(server: string, caPem: string, token: string): string {
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'it', cluster: { server, 'certificate-authority-data': btoa(caPem) } }],
    users: [{ name: 'it', user: { token } }],
    contexts: [{ name: 'it', context: { cluster: 'it', user: 'it' } }],
    'current-context': 'it',
  });
}

/** Waits until a program of Skein's passes its readiness probe. */
export function untilReady(pod: LocalPod): Promise<unknown> {
  return pod.process.waitFor(
    `${pod.process.name} to be ready`,
    async () => (await fetch(`http://127.0.0.1:${pod.port(8080)}/readyz`)).ok,
  );
}
