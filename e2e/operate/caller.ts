// Speaks the agent's protocol by hand, to say what a real agent never would.
import type { DescMessage, DescMethod, MessageInitShape, MessageShape } from '@bufbuild/protobuf';
import { Client, credentials, type ClientDuplexStream, type StatusObject } from '@grpc/grpc-js';
import {
  AgentMessageSchema,
  Channel,
  GatewayService,
  HUB_SERVER_NAME,
  HubMessageSchema,
  MAX_HUB_MESSAGE_BYTES,
  MembershipService,
  methodDefinition,
  PROTOCOL_VERSION,
  readHubInfo,
  type HubMessage,
} from '@skein/common';
import { createSigningRequest, generateKeyPem, type KeyedCertificate } from '@skein/common/pki';
import { eventually, type Fleet } from '../support/index.ts';

export interface Stream {
  call: ClientDuplexStream<any, any>;
  received: HubMessage[];
  send(body: MessageInitShape<typeof AgentMessageSchema>['body']): void;
  ended: Promise<StatusObject>;
  open: boolean;
  /** Waits for a message of this kind, and gives the last. */
  next(kind: HubMessage['body']['case']): Promise<any>;
}

const callers: Caller[] = [];

export function closeCallers(): void {
  for (const caller of callers.splice(0)) caller.client.close();
}

/** One connection to a hub, anonymous or with a certificate. */
export class Caller {
  readonly client: Client;

  constructor(address: string, caPem: string, as?: KeyedCertificate) {
    const [key, chain] = as ? [Buffer.from(as.keyPem), Buffer.from(as.certificatePem)] : [null, null];
    this.client = new Client(address, credentials.createSsl(Buffer.from(caPem), key, chain), {
      'grpc.ssl_target_name_override': HUB_SERVER_NAME,
      'grpc.enable_http_proxy': 0,
    });
    callers.push(this);
  }

  static async to(fleet: Fleet, as?: KeyedCertificate, address = fleet.hubProcess.grpcAddress): Promise<Caller> {
    return new Caller(address, (await readHubInfo(fleet.hub.client))?.['ca.crt'] ?? '', as);
  }

  unary<I extends DescMessage, O extends DescMessage>(
    method: DescMethod & { input: I; output: O },
    request: MessageInitShape<I>,
  ): Promise<MessageShape<O>> {
    const { path, requestSerialize, responseDeserialize } = methodDefinition<I, O>(method);
    return new Promise((resolve, reject) => {
      this.client.makeUnaryRequest(path, requestSerialize, responseDeserialize, request, (error, response) =>
        response ? resolve(response) : reject(error),
      );
    });
  }

  async join(token: string, clusterName: string, keyPem = generateKeyPem()): Promise<KeyedCertificate> {
    const signingRequestPem = await createSigningRequest(keyPem, 'someone-else');
    const { enrolment } = await this.unary(MembershipService.method.join, { token, clusterName, signingRequestPem });
    return { keyPem, certificatePem: enrolment?.certificatePem ?? '' };
  }

  async renew(askAs = 'someone-else'): Promise<KeyedCertificate> {
    const keyPem = generateKeyPem();
    const signingRequestPem = await createSigningRequest(keyPem, askAs);
    const { enrolment } = await this.unary(MembershipService.method.renew, { signingRequestPem });
    return { keyPem, certificatePem: enrolment?.certificatePem ?? '' };
  }

  /** Opens a Sync call and says Hello. */
  sync(protocolVersion = PROTOCOL_VERSION): Stream {
    const { path, requestSerialize, responseDeserialize } = methodDefinition(GatewayService.method.sync);
    const call = this.client.makeBidiStreamRequest(path, requestSerialize, responseDeserialize).on('error', () => {});
    const received: HubMessage[] = [];
    const channel = new Channel(call as never, {
      incoming: HubMessageSchema,
      outgoing: AgentMessageSchema,
      maxIncomingBytes: MAX_HUB_MESSAGE_BYTES,
      onMessage: (message) => void received.push(message),
      onFault: () => call.cancel(),
    });
    const stream: Stream = {
      call,
      received,
      open: true,
      send: (body) => void channel.send({ body }),
      ended: new Promise<StatusObject>((resolve) => call.on('status', resolve)).finally(() => (stream.open = false)),
      next: (kind) => eventually(() => received.findLast(({ body }) => body.case === kind)?.body.value ?? false),
    };
    stream.send({ case: 'hello', value: { protocolVersion, agentVersion: 'test' } });
    return stream;
  }
}

/** Joins as a cluster that has no agent, and connects with its certificate. */
export async function enrol(fleet: Fleet, name: string): Promise<{ certificate: KeyedCertificate; caller: Caller }> {
  const certificate = await (await Caller.to(fleet)).join(await fleet.createToken({ clusterName: name }), name);
  return { certificate, caller: await Caller.to(fleet, certificate) };
}
