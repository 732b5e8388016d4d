import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { issueCertificate, createAuthority } from '@skein/common/pki';
import { KubeClient, PODS, resourcePath } from '@skein/kube';
import { writeKubeconfig } from '@skein/sandbox';
import {
  apply,
  configMap,
  crd,
  deployment,
  eventually,
  expectCondition,
  expectGone,
  expectMetric,
  expectObject,
  find,
  kubectl,
  newNamespace,
  patch,
  placement,
  read,
  remove,
  skein,
  useFleet,
  type AnyObject,
  type Member,
} from '../support/index.ts';
import { binding, role } from '../tenants/teams.ts';
import { mayUse, newUser, throughProxy, type User } from './users.ts';

const fleet = useFleet({
  apiProxy: true,
  members: [
    { name: 'east', controllers: 'workloads', agentArgs: ['--pod-access', 'exec'] },
    { name: 'west', controllers: 'workloads', agentArgs: ['--pod-access', 'logs'] },
    'north',
  ],
});
const BOTH = { clusters: { names: ['east', 'west'] } };
const EAST = { clusters: { names: ['east'] } };
const WHO_AM_I = '/apis/authentication.k8s.io/v1/selfsubjectreviews';

let admin: User;
/** Holds `web`, with two pods on each of east and west. Tests only read it. */
let shop: string;

async function place(spec: object, ...objects: ((namespace: string) => AnyObject)[]): Promise<string> {
  const namespace = await newNamespace(fleet.hub);
  await apply(fleet.hub, ...objects.map((make) => make(namespace)), placement(namespace, 'app', spec));
  await expectCondition(fleet.hub, placement(namespace), 'Ready');
  return namespace;
}

async function podNames(namespace: string, labelSelector?: string): Promise<string[]> {
  return (await admin.client.list(PODS, { namespace, labelSelector })).map(({ metadata }) => metadata.name);
}

/** A list waits only a few seconds for a cluster, so a slow one is asked again. */
function podOn(cluster: string, namespace = shop): Promise<string> {
  return eventually(async () => {
    const [name] = await podNames(namespace, `skein.dev/cluster=${cluster}`);
    expect(name).toBeDefined();
    return name!;
  });
}

function barePod(namespace: string, name: string, metadata: object = {}): AnyObject {
  const spec = { containers: [{ name: 'app', image: 'example.com/app:1' }] };
  return { apiVersion: 'v1', kind: 'Pod', metadata: { namespace, name, ...metadata }, spec };
}

function ownedBy({ apiVersion, kind, metadata: { name, uid } }: AnyObject): object {
  return { ownerReferences: [{ apiVersion, kind, name, uid }] };
}

/** Has a member's kubelet answer the requests whose path holds this text. */
function onKubelet(member: Member, text: string, answer: (request: IncomingMessage, response: ServerResponse) => void) {
  member.node!.kubelet.handlers.add((request, response) => {
    if (request.url!.includes(text)) answer(request, response);
    return request.url!.includes(text);
  });
}

function upgrade(client: KubeClient, path: string, headers: Record<string, string> = {}) {
  const handshake = { connection: 'Upgrade', upgrade: 'SPDY/3.1', 'x-stream-protocol-version': 'v4.channel.k8s.io' };
  return client.send({ method: 'POST', path, headers: { ...handshake, ...headers }, silenceMs: 20_000 });
}

function auditLog(): object[] {
  const lines = readFileSync(fleet.hubProcess.logFile, 'utf8').split('\n');
  return lines.filter((line) => line.includes('pod access')).map((line) => JSON.parse(line));
}

/** The events of a watch so far, as `TYPE NAME`. */
async function startWatch(namespace: string, query: object = {}) {
  const stop = new AbortController();
  const options = { query: { watch: true, ...query }, signal: stop.signal };
  const response = await admin.client.open('GET', resourcePath(PODS, { namespace }), options);
  const seen: string[] = [];
  const objects: AnyObject[] = [];
  const lines = createInterface({ input: response }).on('error', () => {});
  lines.on('line', (line) => {
    const { type, object } = JSON.parse(line);
    seen.push(`${type} ${object.metadata.name}`);
    objects.push(object);
  });
  return { seen, objects, ended: once(lines, 'close').catch(() => {}), stop: () => stop.abort() };
}

beforeAll(async () => {
  await kubectl(fleet, 'apply -f deploy/charts/skein-hub/tenant-roles.yaml');
  admin = await throughProxy(fleet.hub.kubeconfig);
  shop = await place(BOTH, (namespace) => deployment(namespace, 'web', { replicas: 2 }));
});

describe('who is calling', () => {
  async function whoAmI(client: KubeClient, headers: Record<string, string | string[]> = {}) {
    const request = { method: 'POST', path: WHO_AM_I, body: '{}', silenceMs: 20_000 };
    const response = await client.send({ ...request, headers: { 'content-type': 'application/json', ...headers } });
    const body = String(await buffer(response));
    return response.statusCode === 201 ? JSON.parse(body).status.userInfo : response.statusCode;
  }

  async function clientWith(tls: object, headers = {}): Promise<KubeClient> {
    const { server, caPem: ca } = await fleet.throughProxy();
    const credentials = async () => ({ headers, tls: { ca, ...tls } });
    return new KubeClient({ server, namespace: 'default', credentials }, 'test');
  }

  test('passes requests through with the rights of a certificate, and no more', async () => {
    const namespace = await newNamespace(fleet.hub);
    const zoe = await newUser(fleet, 'zoë', namespace, [mayUse('configmaps', 'get create')]);
    await kubectl(zoe, 'create configmap settings --from-literal=colour=blue');
    await expectObject(fleet.hub, configMap(namespace), { data: { colour: 'blue' } });
    for (const path of ['secrets', 'pods', 'pods?watch=1', 'events', 'pods/a.east', 'pods/a.east/log'])
      await expect(zoe.client.text('GET', `/api/v1/namespaces/${shop}/${path}`)).rejects.toThrow('User "zoë" cannot');
    for (const path of ['/api/v1/pods', '/apis/apps/v1/replicasets', `/apis/apps/v1/namespaces/${shop}/replicasets/a`])
      await expect(zoe.client.text('GET', path)).rejects.toThrow('User "zoë" cannot');
  });

  test('takes a token, and leaves it to the API server to judge', async () => {
    await apply(fleet.hub, { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace: shop, name: 'reader' } });
    const subject = { kind: 'ServiceAccount', name: 'reader', namespace: shop };
    await apply(
      fleet.hub,
      role(shop, 'reader', [mayUse('pods', 'list')]),
      binding(shop, 'reader', 'Role/reader', subject),
    );
    const token = (await kubectl(fleet, `-n ${shop} create token reader`)).trim();
    const client = await clientWith({}, { Authorization: `Bearer ${token}` });
    await eventually(async () => expect(await client.list(PODS, { namespace: shop })).toHaveLength(4));
    await expect(client.list(PODS)).rejects.toMatchObject({ code: 403 });
    expect(await whoAmI(client, { 'Impersonate-User': 'someone' })).toBe(403);
    const wrong = await clientWith({}, { Authorization: 'Bearer wrong' });
    await expect(wrong.list(PODS, { namespace: shop })).rejects.toMatchObject({ code: 401 });
  });

  test("refuses no credentials, another CA's certificate, and a name that a header would change", async () => {
    const subject = {
      commonName: 'admin',
      organization: 'system:masters',
      usages: ['client' as const],
      lifetimeMs: 60_000,
    };
    const foreign = await issueCertificate(await createAuthority('other', 60_000), subject);
    expect(await whoAmI(await clientWith({}))).toBe(401);
    expect(await whoAmI(await clientWith({ cert: foreign.certificatePem, key: foreign.keyPem }))).toBe(401);
    const padded = await throughProxy(await fleet.hub.kubeconfigFor('admin '));
    expect(await whoAmI(padded.client)).toBe(401);
  });

  test('honours impersonation and identity headers only as the API server would', async () => {
    const { client, direct } = await newUser(fleet, 'ann', shop, [mayUse('configmaps', 'get')]);
    const rule = { ...mayUse('users', 'impersonate'), resourceNames: ['bob'] };
    const impersonator = { ...role('', 'as-bob', [rule]), kind: 'ClusterRole', metadata: { name: 'as-bob' } };
    await apply(
      fleet.hub,
      impersonator,
      binding(undefined, 'as-bob', 'ClusterRole/as-bob', { kind: 'User', name: 'ann' }),
    );
    const straight = await KubeClient.connect({ kubeconfig: direct, fieldManager: 'test' });
    await eventually(async () =>
      expect(await whoAmI(client, { 'Impersonate-User': 'bob' })).toMatchObject({ username: 'bob' }),
    );
    const outcome = async (each: KubeClient, headers: Record<string, string>) => {
      const answer = await whoAmI(each, headers);
      return typeof answer === 'number' ? 'refused' : [answer.username, answer.groups];
    };
    const cases: Record<string, string>[] = [
      {},
      { 'Impersonate-User': 'bob' },
      { 'Impersonate-User': 'carol' },
      { 'Impersonate-User': `system:serviceaccount:${shop}:default` },
      { 'Impersonate-Group': 'system:masters' },
      { 'Impersonate-User': 'bob', 'Impersonate-Group': 'system:masters' },
      { 'Impersonate-User': 'bob', 'Impersonate-Uid': '1' },
      { 'Impersonate-User': 'bob', 'Impersonate-Extra-Scopes': 'all' },
      { 'X-Remote-User': 'bob', 'X-Remote-Group': 'system:masters' },
      { Connection: 'Impersonate-User, Impersonate-Group' },
    ];
    for (const headers of cases)
      expect([headers, await outcome(client, headers)]).toEqual([headers, await outcome(straight, headers)]);
  });
});

describe('pods', () => {
  test('are listed under their cluster, with selectors, pages and wide columns', async () => {
    await eventually(async () => {
      const names = await podNames(shop);
      const onMembers = await Promise.all(
        ['east', 'west'].map(async (cluster) =>
          (await fleet.member(cluster).client.list(PODS, { namespace: shop })).map(
            (pod) => `${pod.metadata.name}.${cluster}`,
          ),
        ),
      );
      expect(names).toEqual(onMembers.flat().sort());
      const get = async (args: string) => (await kubectl(admin, `get pods -o name ${args}`)).match(/(?<=pod\/).*/g);
      expect(await get(`-n ${shop} --chunk-size 3`)).toEqual(names);
      expect(await get('-A -l app=web')).toEqual(expect.arrayContaining(names));
      expect(await podNames(shop, 'app in (web, other),skein.dev/cluster notin (east)')).toEqual(onMembers[1]!.sort());
      const selected = (fieldSelector: string) => admin.client.list(PODS, { namespace: shop, fieldSelector });
      expect(await selected(`status.phase=Running,metadata.name!=${names[0]}`)).toHaveLength(3);
      expect(await selected('status.phase=Pending')).toEqual([]);
      await expect(selected('colour=blue')).rejects.toMatchObject({ code: 400 });
      expect(await kubectl(admin, `-n ${shop} get pod ${names[0]} -o wide`)).toMatch(
        new RegExp(`^NAME .* NODE .*\\n${names[0]} +1/1 +Running .* simulated`),
      );
    });
  });

  test("of an operator count, and the member's own do not, whatever their names and labels", async () => {
    const east = fleet.member('east');
    const type = crd('proxy.example.com', 'Database');
    await Promise.all([apply(fleet.hub, type), apply(east, type)]);
    const namespace = await newNamespace(fleet.hub);
    const database = { apiVersion: 'proxy.example.com/v1', kind: 'Database', metadata: { namespace, name: 'db' } };
    await apply(
      east,
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
      deployment(namespace, 'local'),
    );
    await apply(
      fleet.hub,
      database,
      deployment(namespace, 'local', { image: 'other' }),
      placement(namespace, 'app', EAST),
    );
    const between = {
      ...configMap(namespace),
      metadata: { namespace, name: 'between', ...ownedBy(await expectObject(east, database)) },
    };
    await apply(east, between);
    await eventually(async () => apply(east, barePod(namespace, 'db-0', ownedBy(await read(east, between)))));
    await apply(east, barePod(namespace, 'stray', { labels: (await read(east, database)).metadata.labels }));
    await eventually(async () => expect(await east.client.list(PODS, { namespace })).toHaveLength(3));

    await eventually(async () => expect(await podNames(namespace)).toEqual(['db-0.east']));
    const stray = resourcePath(PODS, { namespace, name: 'stray.east' });
    for (const [method, path] of [
      ['GET', stray],
      ['GET', `${stray}/log`],
      ['DELETE', stray],
    ] as const)
      await expect(admin.client.text(method, path)).rejects.toThrow('pods "stray.east" not found');
    expect((await upgrade(admin.client, `${stray}/exec?command=sh&stdout=true`)).statusCode).toBe(404);
    await expect(
      admin.client.text('GET', `/api/v1/namespaces/${namespace}/pods/db-0.east/proxy`),
    ).rejects.toMatchObject({ code: 405 });
    await eventually(async () =>
      expect(await skein(fleet, `logs database/db -n ${namespace}`)).toMatch(/^db-0.east app started/),
    );
  });

  test('are watched from a list, across a cut link and onto a new cluster, with nothing deleted that is not', async () => {
    const namespace = await place(EAST, deployment);
    const first = await podOn('east', namespace);
    const { metadata } = await admin.client.request<AnyObject>('GET', resourcePath(PODS, { namespace }));
    const watch = await startWatch(namespace, { resourceVersion: metadata.resourceVersion });
    await patch(fleet.hub, placement(namespace), { spec: BOTH });
    await eventually(() => expect(watch.seen).toContainEqual(expect.stringMatching(/^ADDED web-.*\.west$/)));
    expect(watch.seen.filter((event) => event.endsWith('.east'))).toEqual([]);

    const east = fleet.member('east');
    east.link!.cut();
    await eventually(() => expect(podNames(namespace, 'skein.dev/cluster=east')).rejects.toThrow('not connected'));
    expect(watch.seen).not.toContain(`DELETED ${first}`);
    const pod = barePod(namespace, first.replace('.east', ''));
    await remove(east, pod);
    await expectGone(east, pod);
    east.link!.restore();
    await eventually(() => expect(watch.seen).toContain(`DELETED ${first}`));

    const count = (type: string) => watch.seen.filter((event) => event.startsWith(type)).length;
    // The ReplicaSet replaces the deleted pod in its own time.
    await eventually(() => expect(count('ADDED')).toBe(2));
    await remove(fleet.hub, deployment(namespace));
    await eventually(() => expect([count('ADDED'), count('DELETED')]).toEqual([2, 3]));
    watch.stop();
    await expectMetric(fleet.hubProcess, 'skein_proxy_member_calls', 0);
  });

  test("are watched on from a bookmark, and listed again from any version that is not the proxy's", async () => {
    // The watch may end before a slow cluster has answered.
    const watch = await eventually(async () => {
      const short = await startWatch(shop, { timeoutSeconds: 1, allowWatchBookmarks: true });
      await short.ended;
      expect(short.seen.map((event) => event.split(' ')[0])).toEqual(['ADDED', 'ADDED', 'ADDED', 'ADDED', 'BOOKMARK']);
      return short;
    });
    const next = await startWatch(shop, {
      timeoutSeconds: 1,
      resourceVersion: watch.objects[4]!.metadata.resourceVersion,
    });
    await next.ended;
    expect(next.seen).toEqual([]);
    const resourceVersion = watch.objects[0]!.metadata.resourceVersion;
    const refused = await startWatch(shop, { resourceVersion });
    await refused.ended;
    expect(refused.objects).toMatchObject([{ kind: 'Status', code: 410 }]);
  });

  test('of a slow cluster are a warning that names it, and never an empty list', async () => {
    const { agent } = fleet.member('west');
    const elsewhere = await place(EAST, deployment);
    agent.pause();
    try {
      await eventually(async () => {
        const [some, none, unaffected] = await Promise.all([
          kubectl.try(admin, `-n ${shop} get pods`),
          kubectl.try(admin, `-n ${shop} wait pods -l skein.dev/cluster=west --for=delete --timeout=20s`),
          kubectl.try(admin, `-n ${elsewhere} get pods`),
        ]);
        expect(some).toMatchObject({ code: 0, stdout: expect.stringContaining('.east') });
        expect(some.stderr).toMatch(/^Warning: pods are missing: cluster west: no .*answer within 4 s/);
        expect(none).toMatchObject({
          code: 1,
          stderr: expect.stringContaining('not every cluster has answered: cluster west'),
        });
        expect(unaffected).toMatchObject({ code: 0, stderr: '' });
      });
    } finally {
      agent.resume();
    }
  });

  test('stay hidden on a cluster that has not opted in', async () => {
    const namespace = await place({ clusters: { names: ['north'] } }, configMap);
    const { stderr } = await kubectl.try(admin, `-n ${namespace} get pods`);
    expect(stderr).toContain('cluster north does not allow this: its agent needs --pod-access logs');
  });
});

describe('logs and Events', () => {
  test('show a user of one namespace why a pod crashes', async () => {
    const namespace = await newNamespace(fleet.hub);
    const reads = [
      mayUse('pods events', 'get list watch'),
      mayUse('*', 'get list', 'apps'),
      mayUse('*', 'get list', 'skein.dev'),
    ];
    const user = await newUser(fleet, 'dev', namespace, [...reads, mayUse('pods/log', 'get')]);
    const viewer = await newUser(fleet, 'viewer', namespace, reads);
    await apply(fleet.hub, deployment(namespace, 'web', { image: 'app:broken' }), placement(namespace, 'app', EAST));
    await eventually(async () => expect(await kubectl(user, 'get pods')).toMatch(/web-\S+\.east .*CrashLoopBackOff/));
    expect(await kubectl(user, 'logs deploy/web --previous --tail 1')).toBe('exited with code 1\n');
    expect(await skein(user.direct, 'logs deploy/web -p --tail 1')).toMatch(/^web-\S+\.east app exited with code 1\n$/);
    await eventually(async () =>
      expect(await skein(user.direct, 'why deploy/web')).toMatch(
        /\| exited with code 1\n +kubectl skein logs .* pod\/web-\S+\.east/,
      ),
    );
    await eventually(async () =>
      expect(await skein(viewer.direct, 'why deploy/web')).toMatch(/restarts?\n +kubectl --context east/),
    );
    expect(await skein.try(viewer.direct, 'logs deploy/web')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('pods/log'),
    });
  });

  test('are followed on every cluster', async () => {
    const followers = [
      kubectl.start(admin, `-n ${shop} logs deploy/web --all-pods -f`),
      skein.start(fleet, `logs -n ${shop} -f`),
    ];
    for (const follower of followers) {
      await eventually(() => expect(follower.stdout.match(/\.(east|west).app\]? started/g)).toHaveLength(4));
      expect(follower.running).toBe(true);
      await follower.stop();
    }
  });

  test('name their cluster, and are found by kubectl describe', async () => {
    const pod = await podOn('west');
    await eventually(async () => {
      expect(await kubectl(admin, `-n ${shop} describe deploy web`)).toMatch(
        /NewReplicaSet: +web-[^]*\[east\] Scaled up/,
      );
      expect(await kubectl(admin, `-n ${shop} describe pod ${pod}`)).toContain('[west] Successfully assigned');
      expect(await kubectl(admin, `-n ${shop} events --for deploy/web`)).toMatch(/Deployment\/web +\[west\] Scaled up/);
      expect(await kubectl(admin, `-n ${shop} get events.events.k8s.io`)).toMatch(
        new RegExp(`pod/${pod} +\\[west\\] Succ`),
      );
      const own = await skein(fleet, `events deploy/web -n ${shop} --cluster-name west`);
      expect(own).toMatch(/west +Normal +SuccessfulCreate +replicaset\/web-\w+\.west +Created pod/);
      expect(own).not.toContain('east');
    });
  });

  test('are read no faster than their reader reads, and delay no Work', async () => {
    const namespace = await place(EAST, deployment, configMap);
    const chunk = Buffer.alloc(65_536, 'x');
    const source = { sent: 0, closed: false };
    onKubelet(fleet.member('east'), namespace, (_, response) => {
      const pump = () => {
        do source.sent += chunk.length;
        while (response.write(chunk));
      };
      response.on('drain', pump).on('close', () => (source.closed = true));
      pump();
    });
    const path = resourcePath(PODS, { namespace, name: await podOn('east', namespace) }, 'log');
    const unread = await admin.client.open('GET', path, { query: { follow: true } });
    let changes = 0;
    // The source stalls while a change still arrives, and so does another log.
    await eventually(async () => {
      const [before, data] = [source.sent, { changes: `${++changes}` }];
      await patch(fleet.hub, configMap(namespace), { data });
      await expectObject(fleet.member('east'), configMap(namespace), { data });
      expect(await kubectl(admin, `-n ${shop} logs ${await podOn('east')}`)).toContain('started');
      expect(source.sent).toBe(before);
    });
    expect(source.sent).toBeLessThan(128 * 2 ** 20);
    unread.destroy();
    await eventually(() => expect(source.closed).toBe(true));
  });
});

describe('exec, port-forward and delete', () => {
  test.each(['exec?command=sh&command=-c&command=a%26b&stdin=true&stdout=true', 'portforward'])(
    "%s carries bytes both ways, and none of the caller's headers",
    async (request) => {
      const [verb] = request.split('?');
      const pod = await podOn('east');
      const user = await newUser(fleet, `may-${verb}`, shop, [mayUse(`pods/${verb}`, 'create')]);
      let seen: IncomingMessage | undefined;
      onKubelet(fleet.member('east'), verb === 'exec' ? '/exec/' : '/portForward/', (incoming) => {
        seen = incoming;
        incoming.socket.write('HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: SPDY/3.1\r\n\r\n');
        incoming.socket.pipe(incoming.socket);
      });
      const path = `${resourcePath(PODS, { namespace: shop, name: pod })}/${request}`;
      const { statusCode, socket } = await upgrade(user.client, path, { cookie: 'private' });
      expect(statusCode).toBe(101);
      const [sent, echoed] = [randomBytes(5_000_000), [] as Buffer[]];
      socket.on('data', (chunk: Buffer) => echoed.push(chunk)).write(sent);
      await eventually(() => expect(Buffer.concat(echoed).equals(sent)).toBe(true));
      expect(seen!.headers).not.toHaveProperty('cookie');
      const command = verb === 'exec' ? ['sh', '-c', 'a&b'] : [];
      expect(new URL(seen!.url!, 'https://kubelet').searchParams.getAll('command')).toEqual(command);
      socket.destroy();
      await eventually(() => expect(seen!.socket.destroyed).toBe(true));
      const where = { cluster: 'east', namespace: shop, pod: pod.replace('.east', '') };
      await eventually(() =>
        expect(auditLog()).toContainEqual(
          expect.objectContaining({ message: 'pod access', user: `may-${verb}`, verb, command, ...where }),
        ),
      );
    },
  );

  test("need the caller's right to create, and the member's consent", async () => {
    const reader = await newUser(fleet, 'reads-all', shop, [mayUse('*', 'get list', '*')]);
    const refused = await kubectl.try(reader, `exec ${await podOn('east')} -- sh`);
    expect(refused.stderr).toContain('cannot create resource "pods/exec"');
    await eventually(() =>
      expect(auditLog()).toContainEqual(expect.objectContaining({ message: 'pod access failed', user: 'reads-all' })),
    );
    expect((await kubectl.try(reader, `delete pod ${await podOn('east')}`)).stderr).toContain(
      'cannot delete resource "pods"',
    );
    for (const args of [`exec ${await podOn('west')} -- sh`, `delete pod ${await podOn('west')}`])
      expect((await kubectl.try(admin, `-n ${shop} ${args}`)).stderr).toContain('its agent needs --pod-access exec');
  });

  test('deletes a pod, but not in a dry run', async () => {
    const namespace = await place(EAST, deployment);
    const name = await podOn('east', namespace);
    const pod = barePod(namespace, name.replace('.east', ''));
    await kubectl(admin, `-n ${namespace} delete pod ${name} --dry-run=server`);
    expect((await read(fleet.member('east'), pod)).metadata.deletionTimestamp).toBeUndefined();
    await kubectl(admin, `-n ${namespace} delete pod ${name}`);
    expect(await find(fleet.member('east'), pod)).toBeUndefined();
    await eventually(() =>
      expect(auditLog()).toContainEqual(
        expect.objectContaining({ verb: 'delete', dryRun: false, pod: pod.metadata.name }),
      ),
    );
  });

  test("go no further than the Placement's service account may on the member", async () => {
    const east = fleet.member('east');
    const namespace = await newNamespace(fleet.hub);
    const account = { kind: 'ServiceAccount', name: 'deployer', namespace };
    const rights = [mayUse('*', '*', 'apps'), mayUse('pods/log', 'get')];
    await apply(east, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
    await apply(east, role(namespace, 'deployer', rights), binding(namespace, 'deployer', 'Role/deployer', account));
    await apply(
      fleet.hub,
      deployment(namespace),
      placement(namespace, 'app', { ...EAST, sync: { serviceAccountName: 'deployer' } }),
    );
    await expectCondition(fleet.hub, placement(namespace), 'Ready');
    const path = resourcePath(PODS, { namespace, name: await podOn('east', namespace) });
    expect(await admin.client.text('GET', `${path}/log`)).toContain('started');
    await expect(admin.client.text('DELETE', path)).rejects.toThrow(/^cluster east: .*deployer" cannot delete/);
    const exec = await upgrade(admin.client, `${path}/exec?command=sh&stdout=true`);
    expect(String(await buffer(exec))).toMatch(/deployer\\" cannot create resource \\"pods\/exec/);
  });
});

test('kubectl rollout shows the history of a Deployment, and undoes a change on every cluster', async () => {
  const namespace = await place(BOTH, deployment);
  const web = deployment(namespace);
  const run = (args: string) => kubectl(admin, `-n ${namespace} ${args}`);
  const annotations = { 'kubernetes.io/change-cause': 'upgrade', 'skein.dev/when-removed': 'Keep' };
  const release = fleet.member('west').node!.set('Hold', { namespace, image: 'app:2' });
  await patch(fleet.hub, web, {
    metadata: { annotations },
    spec: deployment(namespace, 'web', { image: 'app:2' })['spec'],
  });
  await eventually(async () =>
    expect(
      (await run('get replicasets -o wide'))
        .match(/ \d +\d +\d .*app:\d/g)
        ?.map((row) => row.trim().split(/ +/).toSpliced(3, 2).join(' '))
        .sort(),
    ).toEqual(['1 1 1 example.com/app:1', '2 2 1 app:2']),
  );
  await eventually(async () =>
    expect(await run('rollout history deploy/web')).toMatch(/REVISION +CHANGE-CAUSE\n1 +<none>\n2 +upgrade\n/),
  );
  await run('rollout undo deploy/web');
  release();
  await run('rollout status deploy/web --timeout=50s');
  const undone = await read(fleet.member('west'), web);
  expect(undone['spec'].template.spec.containers[0].image).toBe('example.com/app:1');
  expect((await read(fleet.hub, web)).metadata.annotations).toEqual({ 'skein.dev/when-removed': 'Keep' });
  await eventually(async () =>
    expect(await run('rollout history deploy/web')).toMatch(/CHANGE-CAUSE\n2 +upgrade\n3 +<none>\n/),
  );
});

test('a standby serves too, and goes on when it takes the lead', async () => {
  const standby = await fleet.addHub();
  const kubeconfig = writeKubeconfig(join(fleet.hub.directory, 'standby'), [
    await fleet.throughProxy(undefined, standby),
  ]);
  const expectPods = async () =>
    expect((await kubectl(kubeconfig, `-n ${shop} get pods -o name`)).match(/pod\//g)).toHaveLength(4);
  await eventually(expectPods);
  for (const { link } of fleet.members) link!.target = standby.grpcAddress;
  await fleet.hubProcess.stop();
  await eventually(expectPods);
});
