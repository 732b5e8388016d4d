import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { createAuthority, issueCertificate } from '@skein/common/pki';
import { apply, remove, type AnyObject, type Cluster } from '../support/index.ts';

type Review = (object: AnyObject) => Promise<{ patch?: object[]; deny?: string }> | { patch?: object[]; deny?: string };

/** A mutating webhook on loopback for one resource in one namespace. Returns the way to remove it. */
export async function startWebhook(cluster: Cluster, namespace: string, resource: string, review: Review) {
  const authority = await createAuthority('webhook', 3_600_000);
  const options = { commonName: 'webhook', hosts: ['127.0.0.1'], lifetimeMs: 3_600_000 };
  const { certificatePem: cert, keyPem: key } = await issueCertificate(authority, { ...options, usages: ['server'] });
  const server = createServer({ cert, key }, (incoming, outgoing) => {
    void json(incoming).then(async ({ request, ...envelope }: any) => {
      const { patch, deny } = await review(request.object);
      const patched = patch && { patchType: 'JSONPatch', patch: Buffer.from(JSON.stringify(patch)).toString('base64') };
      const response = { uid: request.uid, allowed: !deny, status: deny ? { message: deny } : undefined, ...patched };
      outgoing.setHeader('Content-Type', 'application/json').end(JSON.stringify({ ...envelope, response }));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const configuration = {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'MutatingWebhookConfiguration',
    metadata: { name: namespace },
    webhooks: [
      {
        name: 'test.example.com',
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        timeoutSeconds: 30,
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
        rules: [{ apiGroups: ['*'], apiVersions: ['*'], operations: ['CREATE', 'UPDATE'], resources: [resource] }],
        clientConfig: {
          url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
          caBundle: Buffer.from(authority.certificatePem).toString('base64'),
        },
      },
    ],
  };
  await apply(cluster, configuration);
  return async () => {
    await remove(cluster, configuration);
    server.close().closeAllConnections();
  };
}
