// Runs exec credential plugins as client-go does. The runner of @kubernetes/client-node gives a plugin neither
// KUBERNETES_EXEC_INFO nor the terminal, and cannot be told that a credential was refused.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import { messageOf } from './errors.ts';
import { isTrue, type ClusterEntry, type ExecEntry } from './kubeconfig.ts';

const CLUSTER_EXTENSION = 'client.authentication.k8s.io/exec';

/** The status of an ExecCredential. */
export interface ExecStatus {
  token?: string;
  clientCertificateData?: string;
  clientKeyData?: string;
  expirationTimestamp?: string;
}

/** One plugin of a kubeconfig, and its last answer. */
export class ExecPlugin {
  readonly #exec: ExecEntry;
  readonly #cluster: ClusterEntry;
  #last: ExecStatus | undefined;
  #running: Promise<ExecStatus> | undefined;

  constructor(exec: ExecEntry, cluster: ClusterEntry) {
    this.#exec = exec;
    this.#cluster = cluster;
  }

  /** The last answer, unless it has expired or is the one that was `refused`. Callers who come meanwhile share a run. */
  async status(ca: Buffer | undefined, refused?: ExecStatus): Promise<ExecStatus> {
    const expired = Date.parse(this.#last?.expirationTimestamp ?? '') <= Date.now();
    if (expired || this.#last === refused) this.#last = undefined;
    if (this.#last) return this.#last;
    this.#running ??= this.#run(ca)
      .then((status) => (this.#last = status))
      .catch((cause: unknown) => {
        throw new Error(`the credential plugin ${this.#exec.command} gave no credentials: ${messageOf(cause)}`, {
          cause,
        });
      })
      .finally(() => (this.#running = undefined));
    return this.#running;
  }

  async #run(ca: Buffer | undefined): Promise<ExecStatus> {
    const { apiVersion, command, args, env, installHint, interactiveMode, provideClusterInfo } = this.#exec;
    if (!command) throw new Error('the kubeconfig names no command');
    const interactive = interactiveMode !== 'Never' && isatty(0);
    if (interactiveMode === 'Always' && !interactive) throw new Error('it needs a terminal on standard input');
    const spec = { interactive, cluster: isTrue(provideClusterInfo) ? this.#clusterInfo(ca) : undefined };
    const child = spawn(command, args ?? [], {
      env: {
        ...process.env,
        ...Object.fromEntries((env ?? []).map(({ name, value }) => [name, value ?? ''])),
        KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: 'ExecCredential', spec }),
      },
      stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
    });
    const [output] = await Promise.all([text(child.stdout), once(child, 'close')]).catch((cause: unknown) => {
      if ((cause as NodeJS.ErrnoException).code !== 'ENOENT') throw cause;
      throw new Error(`it is not installed. ${installHint ?? ''}`.trim(), { cause });
    });
    if (child.exitCode !== 0) throw new Error(`it ended with ${child.signalCode ?? `exit code ${child.exitCode}`}`);
    return parseAnswer(output);
  }

  #clusterInfo(ca: Buffer | undefined): object {
    const cluster = this.#cluster;
    return {
      server: cluster.server,
      'tls-server-name': cluster['tls-server-name'],
      'insecure-skip-tls-verify': isTrue(cluster['insecure-skip-tls-verify']) || undefined,
      'certificate-authority-data': ca?.toString('base64'),
      'proxy-url': cluster['proxy-url'],
      config: cluster.extensions?.find(({ name }) => name === CLUSTER_EXTENSION)?.extension ?? null,
    };
  }
}

/** client-go takes YAML as well as JSON. An error never quotes the answer, which may hold a token. */
async function parseAnswer(output: string): Promise<ExecStatus> {
  const document = (await import('yaml')).parseDocument(output, { logLevel: 'error' });
  const answer = document.errors.length === 0 ? (document.toJS() as { status?: ExecStatus } | null) : null;
  if (!answer?.status) throw new Error('it printed no ExecCredential with a status');
  const { token, clientCertificateData: cert, clientKeyData: key } = answer.status;
  if (!cert !== !key) throw new Error('it printed only one of a certificate and its key');
  if (!token && !cert) throw new Error('it printed neither a token nor a certificate');
  return answer.status;
}
