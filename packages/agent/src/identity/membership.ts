import type { DescMessage, DescMethod, MessageInitShape, MessageShape } from '@bufbuild/protobuf';
import { status, type ServiceError } from '@grpc/grpc-js';
import {
  caPin,
  formatAddress,
  formatToken,
  MembershipService,
  methodDefinition,
  type Address,
  type Enrolment,
  type JoinToken,
} from '@skein/common';
import { dialHub, type Trust } from './dial.ts';
import type { Identity } from './identity-store.ts';
import { generateKeyPem, signingRequest } from './signing-request.ts';

const CALL_TIMEOUT_MS = 10_000;
const REFUSALS = [status.UNAUTHENTICATED, status.PERMISSION_DENIED, status.ALREADY_EXISTS, status.INVALID_ARGUMENT];

/** The hub answered, and will not take this token. */
export class TokenRefusedError extends Error {}

function call<I extends DescMessage, O extends DescMessage>(
  hub: Address,
  trust: Trust | 'unverified',
  method: DescMethod & { input: I; output: O },
  request: MessageInitShape<I>,
): Promise<MessageShape<O>> {
  const client = dialHub(hub, trust);
  const { path, requestSerialize, responseDeserialize } = methodDefinition<I, O>(method);
  return new Promise<MessageShape<O>>((resolve, reject) => {
    const options = { deadline: Date.now() + CALL_TIMEOUT_MS };
    client.makeUnaryRequest(path, requestSerialize, responseDeserialize, request, options, (error, response) =>
      response ? resolve(response) : reject(error),
    );
  }).finally(() => client.close());
}

function enrolmentOf({ enrolment }: { enrolment?: Enrolment | undefined }): Enrolment {
  if (enrolment?.certificatePem && enrolment.hubId && enrolment.caPems.length > 0) return enrolment;
  throw new Error('the hub answered without a certificate');
}

function isPinned(pem: string, token: JoinToken): boolean {
  try {
    return caPin(pem) === token.pin;
  } catch {
    return false;
  }
}

/** The token is sent only to a server that proves it has the CA that the token pins. */
export async function join(hub: Address, token: JoinToken, clusterName: string, keyPem: string): Promise<Enrolment> {
  const address = formatAddress(hub);
  const explain = (cause: ServiceError): never => {
    if (REFUSALS.includes(cause.code)) throw new TokenRefusedError(`the hub refused to join: ${cause.details}`);
    throw new Error(`cannot join the hub at ${address}: ${cause.details}`, { cause });
  };
  const offered = await call(hub, 'unverified', MembershipService.method.getTrust, {}).catch(explain);
  const caPems = offered.caPems.filter((pem) => isPinned(pem, token));
  if (caPems.length === 0) {
    throw new TokenRefusedError(
      `the join token is not for the hub at ${address}, whose CA it does not pin: check --hub, or make a token there`,
    );
  }
  const signingRequestPem = signingRequest(keyPem, clusterName);
  const request = { token: formatToken(token), clusterName, signingRequestPem };
  return enrolmentOf(await call(hub, { caPems }, MembershipService.method.join, request).catch(explain));
}

/** The same identity with a new key and certificate. */
export async function renew(hub: Address, identity: Identity): Promise<Identity> {
  const keyPem = generateKeyPem();
  const signingRequestPem = signingRequest(keyPem, identity.clusterName);
  const response = await call(hub, identity, MembershipService.method.renew, { signingRequestPem });
  const { certificatePem, caPems } = enrolmentOf(response);
  return { ...identity, keyPem, certificatePem, caPems };
}
