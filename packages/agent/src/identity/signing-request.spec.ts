import { createPublicKey } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { verifiedPublicKey } from '@skein/common/pki';
import { generateKeyPem, signingRequest } from './signing-request.ts';

test('the hub takes the key from a request, at every length of a cluster name', async () => {
  for (let length = 1; length <= 63; length++) {
    const keyPem = generateKeyPem();
    const taken = await verifiedPublicKey(signingRequest(keyPem, 'x'.repeat(length)));
    expect(Buffer.from(taken)).toEqual(createPublicKey(keyPem).export({ type: 'spki', format: 'der' }));
  }
});
