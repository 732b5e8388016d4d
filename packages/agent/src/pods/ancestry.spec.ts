import { expect, test } from '@jest/globals';
import { CONFIG_MAPS, discover } from '@skein/kube';
import { startControlPlane } from '@skein/sandbox';
import type { Inventory } from '../inventory/inventory.ts';
import { Ancestry } from './ancestry.ts';

test('finds a placed object through owners that own each other, and only by its UID', async () => {
  const plane = await startControlPlane();
  try {
    const { client } = plane;
    const [namespace, type] = ['default', { apiVersion: 'v1', kind: 'ConfigMap' }];
    const create = async (name: string) => {
      const { metadata } = await client.create(CONFIG_MAPS, { ...type, metadata: { namespace, name } });
      return { ...type, name, uid: metadata.uid! };
    };
    const ring = await Promise.all(Array.from({ length: 12 }, (_, at) => create(`ring-${at}`)));
    const root = await create('root');
    for (const { name } of ring) {
      const ownerReferences = name === 'ring-11' ? [...ring, root] : ring;
      await client.patch(CONFIG_MAPS, { namespace, name }, 'merge', { metadata: { ownerReferences } });
    }
    const types = { discovery: await discover(client) };
    const rootIf = async (uid: string) => {
      const key = '/ConfigMap/default/root';
      const inventory = { entries: new Map([[key, { key, owners: [], record: { uid } }]]) } as unknown as Inventory;
      const ancestry = new Ancestry({ client, inventory, types }, new AbortController().signal);
      return (await ancestry.rootOf(ring[0]!, namespace))?.key;
    };
    expect(await rootIf(root.uid)).toBe('/ConfigMap/default/root');
    expect(await rootIf('another')).toBeUndefined();
  } finally {
    await plane.stop();
  }
});
