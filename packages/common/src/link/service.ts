import {
  create,
  fromBinary,
  toBinary,
  type DescMessage,
  type DescMethod,
  type DescService,
  type MessageInitShape,
  type MessageShape,
} from '@bufbuild/protobuf';
import type { ChannelOptions, MethodDefinition, ServiceDefinition } from '@grpc/grpc-js';
import { FLOW_CONTROL_WINDOW_BYTES } from './window.ts';

export const PROTOCOL_VERSION = 1;

/** The optional features of the protocol that this release has, as Hello and Welcome list them. */
export const CAPABILITIES = {
  synced: 'synced',
  /** The agent restarts a workload whose `skein.dev/config` has changed. */
  configRestarts: 'config-restarts',
  /** The agent answers questions about its cluster's room. */
  capacity: 'capacity',
  /** The agent runs the hooks that it is sent, and reports on them. */
  hooks: 'hooks',
  /** The agent honours `sync.serviceAccountName`, `precedes` and `podSecurity` in a policy. */
  tenancy: 'tenancy',
  /** The agent runs the checks that it is sent, and reports on them. */
  checks: 'checks',
  /** The agent takes works and assignments as differences from those that it holds. */
  deltas: 'deltas',
  /** The agent is part of a hub, and reports on that hub's members. Of a hub: it takes such a member. */
  tiers: 'tiers',
} as const;

/** For both ends: a silent peer is noticed within 20 s. */
export const LINK_OPTIONS: ChannelOptions = {
  'grpc.keepalive_time_ms': 10_000,
  'grpc.keepalive_timeout_ms': 10_000,
  'grpc.max_receive_message_length': 1024 * 1024,
  'grpc.enable_channelz': 0,
  'grpc-node.flow_control_window': FLOW_CONTROL_WINDOW_BYTES,
};

export function encodeMessage<D extends DescMessage>(schema: D, message: MessageInitShape<D>): Buffer {
  const bytes = toBinary(schema, create(schema, message));
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

type Method<I extends DescMessage, O extends DescMessage> = DescMethod & { input: I; output: O };

/** A generated method as grpc-js wants it. */
export function methodDefinition<I extends DescMessage, O extends DescMessage>(
  method: Method<I, O>,
): MethodDefinition<MessageInitShape<I>, MessageShape<O>> {
  const { input, output }: { input: I; output: O } = method;
  return {
    path: `/${method.parent.typeName}/${method.name}`,
    requestStream: ['client_streaming', 'bidi_streaming'].includes(method.methodKind),
    responseStream: ['server_streaming', 'bidi_streaming'].includes(method.methodKind),
    requestSerialize: (message) => encodeMessage(input, message),
    requestDeserialize: (bytes) => fromBinary(input, bytes) as MessageInitShape<I>,
    responseSerialize: (message) => encodeMessage(output, message as MessageInitShape<O>),
    responseDeserialize: (bytes) => fromBinary(output, bytes),
  };
}

/** A generated service as grpc-js wants it, with methods under their camel-case names. */
export function serviceDefinition(service: DescService): ServiceDefinition {
  return Object.fromEntries(service.methods.map((method) => [method.localName, methodDefinition(method)]));
}
