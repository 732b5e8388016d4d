import { status } from '@grpc/grpc-js';
import {
  ANNOTATIONS,
  decodeTokenRecord,
  encodeTokenRecord,
  HUB_NAMESPACE,
  MEMBER_CLUSTERS,
  tokenSecretName,
  type JoinToken,
  type MemberCluster,
  type TokenRecord,
} from '@skein/common';
import { isApiError, type Cache, type KubeObject, type Log, type ObjectName } from '@skein/kube';
import pLimit from 'p-limit';
import { admit, checkToken, useKey, useOf, type Join } from '../../decide/membership/admission.ts';
import { Refusal } from '../../model/refusal.ts';

const WRITES_AT_ONCE = 16;
const BATCH_SIZE = 100;
const CONFLICT_RETRIES = 5;

interface PendingJoin extends Join, Omit<PromiseWithResolvers<void>, 'promise'> {
  conflicts: number;
}

function secretOf({ id }: JoinToken): ObjectName {
  return { namespace: HUB_NAMESPACE, name: tokenSecretName(id) };
}

/**
 * Takes joins from the queue until one repeats a cluster name, since that one depends on the result of the earlier one.
 */
function takeBatch(queue: PendingJoin[]): PendingJoin[] {
  const names = new Set<string>();
  for (const { clusterName } of queue) {
    if (names.has(clusterName) || names.size === BATCH_SIZE) break;
    names.add(clusterName);
  }
  return queue.splice(0, names.size);
}

/**
 * Records joins. Each token's joins are stored in batches, one batch at a time, so its uses are counted exactly with
 * few writes.
 */
export class Registrar {
  readonly #tokens: Cache;
  readonly #clusters: Cache<MemberCluster>;
  readonly #log: Log;
  readonly #limit = pLimit(WRITES_AT_ONCE);
  /** By token id. A token is here for as long as its batches run. */
  readonly #waiting = new Map<string, PendingJoin[]>();
  readonly #records = new WeakMap<KubeObject, TokenRecord | undefined>();

  constructor(tokens: Cache, clusters: Cache<MemberCluster>, log: Log) {
    this.#tokens = tokens;
    this.#clusters = clusters;
    this.#log = log;
  }

  /** Throws a refusal unless the cache has this token, unexpired. */
  check(token: JoinToken): TokenRecord {
    const secret = this.#tokens.get(secretOf(token));
    if (secret && !this.#records.has(secret)) this.#records.set(secret, decodeTokenRecord(secret));
    return checkToken(token, secret && this.#records.get(secret), Date.now());
  }

  knows(token: JoinToken): boolean {
    return this.#tokens.get(secretOf(token)) !== undefined;
  }

  /** Reads a token from the API server: one made a moment ago may not be in the cache yet. */
  async refresh(token: JoinToken): Promise<void> {
    await this.#tokens.refresh(secretOf(token));
  }

  /** Resolves when both the MemberCluster and the use of the token are stored. The token must have been checked. */
  register(join: Join): Promise<void> {
    return new Promise((resolve, reject) => this.#enqueue({ ...join, conflicts: 0, resolve, reject }));
  }

  #enqueue(join: PendingJoin): void {
    const { id } = join.token;
    const waiting = this.#waiting.get(id);
    if (waiting) return void waiting.push(join);
    const queue = [join];
    this.#waiting.set(id, queue);
    void (async () => {
      while (queue.length > 0) await this.#registerBatch(join.token, takeBatch(queue));
      this.#waiting.delete(id);
    })();
  }

  async #registerBatch(token: JoinToken, batch: PendingJoin[]): Promise<void> {
    let pending = batch;
    try {
      const record = this.check(token);
      const secret = this.#tokens.get(secretOf(token)) as KubeObject;
      const joined = this.#clusters
        .all()
        .filter(({ metadata }) => metadata.annotations?.[ANNOTATIONS.joinedWith] === token.id);
      const usedBy = new Map([...record.usedBy, ...joined.map(useOf)].map((use) => [useKey(use), use]));
      // Each join adds its use to this set before it awaits anything, so later joins in the batch see that use.
      const taken = new Set(usedBy.keys());
      const enrolled = await Promise.all(batch.map((join) => this.#enrol(join, record, taken)));
      pending = batch.filter((_, i) => enrolled[i]);
      for (const { clusterName: cluster, enrolment } of pending)
        usedBy.set(useKey({ cluster, enrolment }), { cluster, enrolment });
      if (usedBy.size > record.usedBy.length)
        await this.#tokens.update({ ...secret, data: encodeTokenRecord({ ...record, usedBy: [...usedBy.values()] }) });
      for (const { resolve } of pending) resolve();
    } catch (error) {
      for (const join of pending) this.#fail(join, error);
    }
  }

  /** False when the join has failed or has been queued again. */
  async #enrol(join: PendingJoin, record: TokenRecord, taken: Set<string>): Promise<boolean> {
    const { token, clusterName: name, enrolment } = join;
    const cluster = this.#clusters.get({ name });
    try {
      if (admit(join, record, taken, cluster) === 'repeat') return true;
      taken.add(useKey({ cluster: name, enrolment }));
      const annotations = { [ANNOTATIONS.enrolment]: enrolment, [ANNOTATIONS.joinedWith]: token.id };
      const metadata = { name, labels: record.labels, annotations };
      const { apiVersion, kind } = MEMBER_CLUSTERS;
      await this.#limit(() =>
        cluster
          ? this.#clusters.mergePatch({ name }, { metadata: { ...metadata, uid: cluster.metadata.uid } })
          : this.#clusters.create({ apiVersion, kind, metadata, spec: {} }),
      );
      this.#log.info(cluster ? 'a cluster joined again' : 'a cluster joined', { cluster: name, token: token.id });
      return true;
    } catch (error) {
      this.#fail(join, error);
      return false;
    }
  }

  /** After a conflict the cache has caught up, so the join is tried again. */
  #fail(join: PendingJoin, error: unknown): void {
    if (isApiError(error, 404, 409) && join.conflicts++ < CONFLICT_RETRIES) this.#enqueue(join);
    else if (!isApiError(error, 422)) join.reject(error);
    else join.reject(new Refusal(status.INVALID_ARGUMENT, `the token's labels are refused: ${error.message}`));
  }
}
