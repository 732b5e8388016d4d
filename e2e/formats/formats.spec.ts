// Today's code opens what each release wrote. record.ts made the samples; never edit them. Their keys protect nothing.
import { X509Certificate } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { createRegistry, fromBinary, toJson } from '@bufbuild/protobuf';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import {
  API_VERSION,
  caPin,
  customResourceDefinitions,
  decodeTokenRecord,
  file_skein_v1_gateway,
  file_skein_v1_membership,
  hashTokenSecret,
  parseToken,
  readHubInfo,
  parseShards,
  RESOURCE_SNAPSHOTS,
  tokenSecretName,
  type Placement,
  type ResourceSnapshot,
} from '@skein/common';
import { Cache, ensureNamespace, nameKey, silentLog } from '@skein/kube';
import { createHubProcess } from '@skein/sandbox';
import { hubMark } from '../../packages/agent/src/fields/marks.ts';
import { IdentityStore } from '../../packages/agent/src/identity/identity-store.ts';
import { Inventory } from '../../packages/agent/src/inventory/inventory.ts';
import { restoreItems, storedItem } from '../../packages/agent/src/inventory/stored.ts';
import { StateStore } from '../../packages/agent/src/store/state-store.ts';
import { Shards } from '../../packages/cli/src/fleet/shards.ts';
import { keysSecret, readKeys } from '../../packages/control-plane/src/keys.ts';
import { Digester } from '../../packages/hub/src/model/digester.ts';
import { decodeIdentity } from '../../packages/hub/src/model/identity.ts';
import { Revisions } from '../../packages/hub/src/decide/snapshot/revisions.ts';
import { SnapshotStore } from '../../packages/hub/src/state/revisions/snapshot-store.ts';
import { ShardStore } from '../../packages/hub/src/state/revisions/shard-store.ts';
import { placementOfRecord } from '../../packages/hub/src/model/records.ts';
import {
  apply,
  eventually,
  expectObject,
  patch,
  PROGRAMS,
  remove,
  resourceOf,
  skein,
  useControlPlane,
  type AnyObject,
} from '../support/index.ts';
import type { MessageSample } from './record-messages.ts';

const SAMPLES = join(import.meta.dirname, 'samples');
const text = (base64: string) => Buffer.from(base64, 'base64').toString();

describe.each(readdirSync(SAMPLES))('what release %s wrote', (commit) => {
  const plane = useControlPlane({ admissionWebhooks: false });
  const sample = (name: string) => JSON.parse(readFileSync(join(SAMPLES, commit, `${name}.json`), 'utf8'));
  const kinds: AnyObject[] = sample('kinds');
  const hubSecrets: AnyObject[] = sample('hub-secrets');
  const agentSecrets: AnyObject[] = sample('agent-secrets');
  const messages: Record<string, MessageSample> = sample('messages');
  const ofKind = <T = AnyObject>(kind: string) => kinds.filter((each) => each.kind === kind) as T[];
  const hubSecret = (name: string) => hubSecrets.find(({ metadata }) => metadata.name === name) as AnyObject;
  const identity = () => decodeIdentity(hubSecret('skein-hub-identity'));
  const latestOf = (snapshots: ResourceSnapshot[], { metadata }: Placement) =>
    snapshots
      .filter((snapshot) => placementOfRecord(snapshot) === nameKey(metadata))
      .sort((a, b) => b.spec.revision - a.spec.revision)[0];
  const running: { stop(): unknown }[] = [];

  /** Creates an object as it was, less what an API server gives it. */
  async function create(object: AnyObject) {
    const { name, namespace, labels, annotations } = object.metadata;
    if (namespace) await ensureNamespace(plane.client, namespace);
    const fresh = { ...object, metadata: { name, namespace, labels, annotations } };
    return plane.client.create<AnyObject>(await resourceOf(plane, object), fresh);
  }

  beforeAll(async () => {
    await apply(plane, ...customResourceDefinitions());
    for (const object of [...kinds, ...hubSecrets, ...agentSecrets, sample('control-plane-keys')]) await create(object);
  });

  afterAll(() => Promise.all(running.map((part) => part.stop())));

  test("Skein's kinds are accepted, and lose no field of their spec or status", async () => {
    expect(new Set(kinds.map(({ apiVersion, kind }) => `${apiVersion} ${kind}`)).size).toBe(8);
    for (const { spec, status, ...object } of kinds) {
      expect(object.apiVersion).toBe(API_VERSION);
      if (status) await patch(plane, object, { status }, 'status');
      await expectObject(plane, object, { ...(spec && { spec }), ...(status && { status }) });
    }
  });

  test.each(Object.entries(messages))('the message %s means what it meant', (_, { type, base64, json }) => {
    const schema = createRegistry(file_skein_v1_gateway, file_skein_v1_membership).getMessage(type);
    expect(schema && toJson(schema, fromBinary(schema, Buffer.from(base64, 'base64')))).toEqual(json);
  });

  test('snapshots and Works keep their seals, and each revision opens with its shards', async () => {
    const digester = new Digester(Buffer.from(identity().digestKey, 'base64'));
    const snapshots = new Cache<ResourceSnapshot>(plane.client, RESOURCE_SNAPSHOTS, { index: placementOfRecord });
    const shards = new ShardStore(plane.client, digester, silentLog);
    running.push(snapshots, shards.secrets);
    await Promise.all([snapshots.whenSynced(), shards.secrets.whenSynced()]);
    expect(ofKind('Work').map((work) => digester.isSealed(work))).toEqual([true, true]);

    const [placement] = ofKind<Placement>('Placement');
    const store = new SnapshotStore({ snapshots, shards, digester });
    const sealed = store.sealed(nameKey(placement.metadata));
    const loaded = await store.load(
      nameKey(placement.metadata),
      sealed.flatMap(({ spec }) => parseShards(spec.shards)),
    );
    const revisions = new Revisions({ snapshots: sealed, loaded });
    const [second, first] = sealed.map((each) => revisions.get(each.metadata.name));
    const manifests = first.shards.flatMap((shard) => shard.manifests);
    expect(first.overrides).toEqual(placement.spec.overrides);
    expect(manifests.map(({ key, divided }) => [key, divided])).toEqual([
      ['/ConfigMap/shop/extra', false],
      ['/ConfigMap/shop/settings', false],
      ['/Secret/shop/password', false],
      ['/Service/shop/web', false],
      ['apps/Deployment/shop/web', true],
      ['batch/Job/shop/task', true],
    ]);
    expect(JSON.parse(manifests[1].json).data).toEqual({ greeting: 'grüß dich' });
    expect(await new Shards(plane.client).changes(first.snapshot, second.snapshot)).toEqual({
      added: [],
      changed: [],
      removed: ['/ConfigMap/shop/extra'],
    });
  });

  test("a token opens, and matches its stored record and the hub identity's CA", () => {
    const { id, secret, pin } = parseToken(sample('token').token);
    expect(pin).toBe(caPin(identity().authority.certificatePem));
    expect(decodeTokenRecord(hubSecret(tokenSecretName(id)))).toMatchObject({
      secretHash: hashTokenSecret(secret),
      uses: 3,
      usedBy: [],
      labels: { env: 'prod' },
    });
  });

  test("a dedicated control plane's keys open whole", async () => {
    const installation = { namespace: 'default', name: 'skein-hub' };
    const { version: _, ...files } = sample('control-plane-keys').data;
    expect(keysSecret(installation, await readKeys(plane.client, installation))).toMatchObject({ data: files });
  });

  test("an agent's identity opens, with the certificate that the hub issued", async () => {
    const stored = await new IdentityStore(plane.client, agentSecrets[0].metadata.namespace).read();
    const written = agentSecrets.find(({ type }) => type === 'skein.dev/agent-identity');
    expect(stored.identity).toEqual(JSON.parse(text(written.data['identity.json'])).identity);
    expect(stored.identity).toMatchObject({ hubId: identity().hubId, clusterName: 'east' });
    const authority = new X509Certificate(identity().authority.certificatePem);
    expect(new X509Certificate(stored.identity.certificatePem).verify(authority.publicKey)).toBe(true);
  });

  test("an agent's state opens whole, with its assignments and its finished Job", async () => {
    const pages = agentSecrets.filter(({ type }) => type === 'skein.dev/agent-state');
    const { namespace } = pages[0].metadata;
    const store = new StateStore({ client: plane.client, namespace, hub: hubMark(identity().hubId), log: silentLog });
    const inventory = new Inventory(store);
    expect(restoreItems(inventory, await store.load(() => undefined))).toBe(0);
    const written = pages.flatMap(
      ({ data }) => JSON.parse(gunzipSync(Buffer.from(data.page, 'base64')).toString()).items,
    );
    expect(written.length).toBeGreaterThan(6);
    for (const [key, value] of written) expect(storedItem(inventory, key)).toMatchObject(value);
    expect(inventory.entries.get('batch/Job/shop/task')?.record?.finished).toContain('Complete');
  });

  test('a backup restores, and its objects get the digests that the release gave them', async () => {
    await remove(plane, ...kinds, ...hubSecrets);
    expect(await skein(plane, ['restore', join(SAMPLES, commit, 'hub.backup')])).toContain('Restored the identity');
    const hub = await createHubProcess(plane, { bundle: PROGRAMS.hub });
    running.push({ stop: () => hub.dispose() });
    await hub.start();
    expect((await readHubInfo(plane.client))?.hubId).toBe(identity().hubId);
    for (const placement of [...ofKind<Placement>('Placement'), ...ofKind<Placement>('ClusterPlacement')]) {
      const { digest, shards, objects } = latestOf(ofKind('ResourceSnapshot'), placement).spec;
      await eventually(async () => {
        const made = latestOf(await plane.client.list(RESOURCE_SNAPSHOTS), placement);
        expect(made?.spec).toMatchObject({ revision: 1, digest, shards, objects });
      });
    }
  });
});
