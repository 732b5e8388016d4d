// A version whose pods are ready, and whose error rate rises, reaches the canary and is rolled back.
import { DEPLOYMENTS, findCondition, getAt, sleep, type Condition, type KubeObject } from '@skein/kube';
import { startPrometheus, type Fleet, type Member, type Prometheus } from '@skein/sandbox';
import { note, print } from '../../shell/output.ts';
import { paint, shellWord } from '../../shell/terminal.ts';
import { printCommand, type Story } from './story.ts';
import { EXAMPLE, shipped, type Workspace } from './workspace.ts';

const MEMBERS = ['east', 'west', 'north'];
const CANARY = 'north';
const [GOOD, BAD] = ['example.com/checkout:1.0', 'example.com/checkout:2.0'];
const CHECKOUT = { namespace: EXAMPLE.namespace, name: 'checkout' };
const PODS = { apiVersion: 'v1', kind: 'Pod', plural: 'pods', namespaced: true };

const REQUESTS_PER_POD_SECOND = 100;
const USUAL_ERRORS = 0.002;
/** The share of requests that fail grows by this much for each second that the bad version runs. */
const MORE_ERRORS_PER_SECOND = 0.006;
const REPORT_EVERY_MS = 2000;

async function readyImages({ client }: Member): Promise<string[]> {
  const isReady = (pod: KubeObject): boolean =>
    findCondition(getAt(pod, '/status/conditions') as Condition[] | undefined, 'Ready')?.status === 'True';
  const pods = await client.list(PODS, { namespace: CHECKOUT.namespace });
  return pods.filter(isReady).map((pod) => String(getAt(pod, '/spec/containers/0/image')));
}

/** What one member's ready pods would export. No container runs, so their requests are simulated. */
function simulatedTraffic(member: () => Member | undefined): () => Promise<string> {
  const total = { requests: 0, errors: 0, badSeconds: 0, atMs: Date.now() };
  return async () => {
    const joined = member();
    const images = joined ? await readyImages(joined) : [];
    const seconds = (Date.now() - total.atMs) / 1000;
    total.atMs = Date.now();
    total.badSeconds = images.includes(BAD) ? total.badSeconds + seconds : 0;
    for (const image of images) {
      const share = USUAL_ERRORS + (image === BAD ? total.badSeconds * MORE_ERRORS_PER_SECOND : 0);
      total.requests += seconds * REQUESTS_PER_POD_SECOND;
      total.errors += seconds * REQUESTS_PER_POD_SECOND * Math.min(share, 1);
    }
    const series = (code: number, value: number): string =>
      `http_requests_total{namespace="${CHECKOUT.namespace}",code="${code}"} ${value}`;
    return [series(200, total.requests - total.errors), series(500, total.errors)].join('\n');
  };
}

/** Prints the canary's pods, and what its Prometheus answers to the check's query, until `until` is aborted. */
async function followCanary(canary: Member, url: string, query: string, until: AbortSignal): Promise<void> {
  for (; !until.aborted; await sleep(REPORT_EVERY_MS, until)) {
    const answer: unknown = await (await fetch(`${url}/api/v1/query?query=${encodeURIComponent(query)}`)).json();
    const errors = (Number(getAt(answer, '/data/result/0/value/1')) * 100).toFixed(1);
    const images = await readyImages(canary);
    print(
      paint(
        'faint',
        `${CANARY}: ${images.length} pods ready with ${[...new Set(images)].sort().join(' and ')}, ${errors}% errors`,
      ),
    );
  }
}

/** Throws unless the canary has the good version again, and no other member's Deployment was ever changed. */
async function checkOutcome({ members }: Fleet): Promise<void> {
  for (const { name, client } of members) {
    const live = await client.get(DEPLOYMENTS, CHECKOUT);
    const [image, generation] = [getAt(live, '/spec/template/spec/containers/0/image'), live?.metadata.generation];
    if (image !== GOOD || (generation === 1) === (name === CANARY))
      throw new Error(`${name} has ${String(image)} at generation ${generation}`);
    print(`${name} runs ${GOOD}, and ${name === CANARY ? 'was rolled back to it' : 'was never changed'}.`);
  }
}

async function tell(workspace: Workspace, fleet: Fleet, canaryUrl: string): Promise<void> {
  const show = async (commandLine: string): Promise<void> =>
    printCommand(commandLine, await workspace.run(commandLine));
  const file = shipped('../examples/rollback.yaml');
  note(`applying ${file} to the hub, and waiting until ${GOOD} has passed every stage`);
  await workspace.run(`kubectl apply -f ${shellWord(file)}`);
  await workspace.run('kubectl wait placement/checkout --for condition=Ready --timeout 3m');
  print('\nThe control planes and each Prometheus are real. Pods and their requests are simulated.');
  await show('kubectl skein status placement/checkout');

  await show(`kubectl set image deploy/checkout checkout=${BAD}`);
  const query = await workspace.run("kubectl get placement/checkout -o 'jsonpath={..promql}'");
  const ended = new AbortController();
  const waiting = 'kubectl rollout status deploy/checkout --timeout 2m';
  const [, failure] = await Promise.all([
    followCanary(fleet.member(CANARY), canaryUrl, query, ended.signal),
    workspace
      .run(waiting)
      .then(
        () => undefined,
        ({ stderr }: { stderr?: string }) => stderr?.trim(),
      )
      .finally(() => ended.abort()),
  ]);
  if (!failure) throw new Error(`${BAD} was rolled out`);
  printCommand(waiting, failure);

  await workspace.run(
    "kubectl wait placement/checkout --for 'jsonpath={.status.rollback.reason}=CheckFailed' --timeout 1m",
  );
  await workspace.run(
    `kubectl wait placement/checkout --for 'jsonpath={.status.availableClusters}=${MEMBERS.length}' --timeout 1m`,
  );
  await show('kubectl skein status placement/checkout');
  await show('kubectl skein rollout history placement/checkout');
  print();
  await checkOutcome(fleet);
  print('\n', paint('good', `${BAD} never reached production.`));
}

/** Gives each member a Prometheus of its own, which only that member's agent asks. */
export async function prepare(signal: AbortSignal): Promise<Story> {
  let started: Fleet | undefined;
  const servers = new Map<string, Prometheus>();
  note('starting a Prometheus for each member');
  for (const name of MEMBERS)
    servers.set(name, await startPrometheus({ metrics: simulatedTraffic(() => started?.member(name)), signal }));
  return {
    fleet: { members: Array.from(servers, ([name, { url }]) => ({ name, agentArgs: ['--prometheus-url', url] })) },
    tell(workspace, fleet) {
      started = fleet;
      return tell(workspace, fleet, servers.get(CANARY)?.url ?? '');
    },
  };
}
