// What both ends of a pod call agree on, beyond its messages.
import { EVENTS, PODS, type KubeObject, type ResourceRef } from '@skein/kube';
import { GROUP } from '../api/names.ts';

/** What a member lets the hub's users do with placed pods. Each level includes those before it. */
export const POD_ACCESS = ['none', 'logs', 'exec'] as const;
export type PodAccess = (typeof POD_ACCESS)[number];

/** The level that a request needs, by the name of its verb in `PodRequest`. */
export function accessFor(verb: string | undefined): PodAccess {
  return verb === 'list' || verb === 'log' ? 'logs' : 'exec';
}

export function allows(access: string, verb: string | undefined): boolean {
  return access === 'exec' || access === accessFor(verb);
}

/** On a member's pod or Event, through the proxy: the key of the placed object that it descends from. */
export const PLACED_OBJECT_ANNOTATION = `${GROUP}/placed-object`;

/** The name that is always in the proxy's certificate, so that a kubeconfig can reach it under any address. */
export const PROXY_SERVER_NAME = 'skein-proxy';

/** On every answer of the proxy, so that a client can tell it from the hub's API server. */
export const PROXY_HEADER = 'skein-proxy';

export const CONNECT_SUBRESOURCES = ['exec', 'attach', 'portforward'];

export interface MemberResource extends ResourceRef {
  /** For Events: the fields that hold the object that one is about, and its message. */
  event?: { subject: string; text: string };
}

/** What an agent lists, by the names in `PodRequest.List`. */
export const MEMBER_RESOURCES: ReadonlyMap<string, MemberResource> = new Map<string, MemberResource>([
  ['pods', PODS],
  ['events', { ...EVENTS, event: { subject: 'involvedObject', text: 'message' } }],
  [
    'events.events.k8s.io',
    { ...EVENTS, apiVersion: 'events.k8s.io/v1', event: { subject: 'regarding', text: 'note' } },
  ],
]);

/** One line of the answer to a list. `SYNCED` follows the items that were there when a watch began. */
export type MemberItem =
  | { type: 'SYNCED' }
  /** Only from a region, in a list: a leaf has not answered. `message` begins with `cluster NAME`. */
  | { type: 'MISSING'; message: string; notAllowed: boolean }
  | {
      type: 'ADDED' | 'MODIFIED' | 'DELETED';
      object: KubeObject;
      cells?: unknown[] | undefined;
      /** The key of the placed object that it descends from, and of the placement that wrote that. */
      root?: string | undefined;
      placement?: string | undefined;
      /** For an Event: it is about that object itself. */
      placed?: boolean | undefined;
    };

const HANDSHAKE_HEADERS = [
  'upgrade',
  'sec-websocket-accept',
  'sec-websocket-key',
  'sec-websocket-protocol',
  'sec-websocket-version',
  'x-stream-protocol-version',
];

/** The headers that set up SPDY or WebSocket, as a message carries them. No other header crosses to or from a member. */
export function packHandshake(headers: NodeJS.Dict<string[]>): Record<string, string> {
  return Object.fromEntries(
    HANDSHAKE_HEADERS.flatMap((name) => (headers[name] ? [[name, headers[name].join('\n')]] : [])),
  );
}

export function unpackHandshake(handshake: Record<string, string>): Record<string, string[]> {
  const known = Object.entries(handshake).filter(([name]) => HANDSHAKE_HEADERS.includes(name));
  return { connection: ['Upgrade'], ...Object.fromEntries(known.map(([name, values]) => [name, values.split('\n')])) };
}
