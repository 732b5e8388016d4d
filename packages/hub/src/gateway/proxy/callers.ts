// Who is calling, and what they may do. The proxy decides neither: it makes each request to the hub's API server as the
// caller, so every authenticator and authorizer there applies as if they had come directly.
import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import type { TLSSocket } from 'node:tls';
import { HUB_MANAGER } from '@skein/common';
import { ApiError, KubeClient, refusalOf, stringifyJson, type Endpoint, type HttpRequest } from '@skein/kube';
import { PROXY } from '../../model/timing.ts';

type Headers = Record<string, string[]>;
const EXTRA = 'impersonate-extra-';

/** The `resourceAttributes` of an access review. */
export interface Attributes {
  verb: string;
  group?: string;
  resource: string;
  subresource?: string | undefined;
  namespace?: string | undefined;
  name?: string | undefined;
}

export interface UserInfo {
  username: string;
  groups?: string[];
}

/** Makes requests to the hub's API server as one caller. */
export class Caller {
  readonly #client: KubeClient;
  readonly #identity: Headers;
  /** Who signed in, where they act as someone else. */
  readonly impersonator: Caller | undefined;

  constructor(client: KubeClient, identity: Headers, impersonator?: Caller) {
    this.#client = client;
    this.#identity = identity;
    this.impersonator = impersonator;
  }

  /** Resolves with the answer, whatever its code. */
  send(request: HttpRequest): Promise<IncomingMessage> {
    return this.#client.send({ ...request, headers: { ...request.headers, ...this.#identity } });
  }

  async whoAmI(): Promise<UserInfo> {
    return (await this.#review<{ userInfo: UserInfo }>('authentication', 'SelfSubjectReview')).userInfo;
  }

  /** Rejects with the 403 that the API server would give. */
  async require(attributes: Attributes): Promise<void> {
    const spec = { resourceAttributes: attributes };
    const review = this.#review<{ allowed: boolean; reason?: string }>(
      'authorization',
      'SelfSubjectAccessReview',
      spec,
    );
    const { allowed, reason } = await review;
    if (allowed) return;
    const { verb, group = '', resource, subresource, namespace, name } = attributes;
    const { username } = await this.whoAmI();
    const message =
      `${resource}${name ? ` "${name}"` : ''} is forbidden: User "${username}" cannot ${verb} resource ` +
      `"${resource}${subresource ? `/${subresource}` : ''}" in API group "${group}" ` +
      `${namespace ? `in the namespace "${namespace}"` : 'at the cluster scope'}${reason ? `: ${reason}` : ''}`;
    throw new ApiError({ code: 403, reason: 'Forbidden', message, details: { kind: resource, name } });
  }

  async #review<Status>(group: string, kind: string, spec?: object): Promise<Status> {
    const apiVersion = `${group}.k8s.io/v1`;
    const response = await this.send({
      method: 'POST',
      path: `/apis/${apiVersion}/${kind.toLowerCase()}s`,
      headers: { 'content-type': 'application/json' },
      body: stringifyJson({ apiVersion, kind, spec }),
      silenceMs: PROXY.answerMs,
    });
    if (response.statusCode !== 201) throw await refusalOf(response);
    return ((await json(response)) as { status: Status }).status;
  }
}

function unauthorized(cause: string): ApiError {
  return new ApiError({ code: 401, reason: 'Unauthorized', message: `Unauthorized: ${cause}` });
}

/** A header loses the white space around it, and an empty `Impersonate-User` would leave the hub's own rights. */
function asHeader(name: string): string {
  if (!/^\S(.*\S)?$/s.test(name) || /\p{Cc}/u.test(name))
    throw unauthorized(
      'a name in the client certificate is empty, or has white space at an end or a control character',
    );
  return Buffer.from(name).toString('latin1');
}

function fromHeader(value: string): string {
  return Buffer.from(value, 'latin1').toString();
}

/** The headers that act as the holder of the connection's certificate, if the API server's CA signed one. */
function certifiedIdentity(socket: TLSSocket): Headers | undefined {
  const { subject, valid_to: validTo } = socket.authorized ? socket.getPeerCertificate() : {};
  // A connection may outlast its certificate.
  if (!subject || !(Date.parse(validTo ?? '') > Date.now())) return undefined;
  const [names, groups] = [[subject.CN ?? ''].flat(), [subject.O ?? []].flat()];
  return {
    'Impersonate-User': names.slice(-1).map(asHeader),
    // Without any group, the API server would add those of a service account to a name that looks like one.
    'Impersonate-Group': [...new Set([...groups, 'system:authenticated'])].map(asHeader),
  };
}

/** What the API server requires of someone who sends these `Impersonate-` headers. */
function rightsToImpersonate(wanted: Headers): Attributes[] {
  const verb = 'impersonate';
  const group = 'authentication.k8s.io';
  return Object.entries(wanted).flatMap(([header, values]) =>
    values.map(fromHeader).map((name): Attributes => {
      if (header === 'impersonate-group') return { verb, resource: 'groups', name };
      if (header === 'impersonate-uid') return { verb, group, resource: 'uids', name };
      if (header.startsWith(EXTRA))
        return {
          verb,
          group,
          resource: 'userextras',
          subresource: decodeURIComponent(header.slice(EXTRA.length)),
          name,
        };
      const [, namespace, account] = SERVICE_ACCOUNT.exec(name) ?? [];
      return account
        ? { verb, resource: 'serviceaccounts', namespace, name: account }
        : { verb, resource: 'users', name };
    }),
  );
}

const LABEL = '[a-z0-9](?:[-a-z0-9]*[a-z0-9])?';
const SERVICE_ACCOUNT = new RegExp(
  `^system:serviceaccount:(?=[^:]{1,63}:.{1,253}$)(${LABEL}):(${LABEL}(?:\\.${LABEL})*)$`,
);

/** Turns a request's credentials into a {@link Caller}. */
export class Callers {
  /** With the hub's own credentials, which it uses only to impersonate the holder of a certificate. */
  readonly #hub: KubeClient;
  /** With none, for callers who bring a token. */
  readonly #anonymous: KubeClient;

  constructor(endpoint: Endpoint) {
    const credentials: Endpoint['credentials'] = async () => {
      const { cert: _cert, key: _key, ...tls } = (await endpoint.credentials()).tls;
      return { headers: {}, tls };
    };
    this.#hub = new KubeClient(endpoint, HUB_MANAGER);
    this.#anonymous = new KubeClient({ ...endpoint, credentials }, HUB_MANAGER);
  }

  /** A certificate comes before a token, as in the API server. A token is checked by the first request that uses it. */
  async identify({ socket, headers, headersDistinct }: IncomingMessage): Promise<Caller> {
    const wanted = Object.fromEntries(
      Object.entries(headersDistinct).filter(([name]) => /^impersonate-(user$|group$|uid$|extra-)/.test(name)),
    ) as Headers;
    const impersonates = Object.keys(wanted).length > 0;
    const certified = certifiedIdentity(socket as TLSSocket);
    if (!certified) {
      if (!/^bearer \S/i.test(headers.authorization ?? ''))
        throw unauthorized("send a token, or a certificate from the client CA of the hub's API server");
      const token = { authorization: [headers.authorization ?? ''] };
      const signedIn = new Caller(this.#anonymous, token);
      return impersonates ? new Caller(this.#anonymous, { ...wanted, ...token }, signedIn) : signedIn;
    }

    const signedIn = new Caller(this.#hub, certified);
    if (!impersonates) return signedIn;
    // The API server would check these headers against the hub's rights, so they are checked against the caller's here.
    const { 'impersonate-user': user = [], ...others } = wanted;
    if (user.length !== 1 || !user[0])
      throw new ApiError({ code: 400, reason: 'BadRequest', message: 'impersonation needs exactly one user' });
    for (const attributes of rightsToImpersonate(wanted)) await signedIn.require(attributes);
    return new Caller(this.#hub, { ...others, 'Impersonate-User': user }, signedIn);
  }

  close(): void {
    this.#hub.close();
    this.#anonymous.close();
  }
}
