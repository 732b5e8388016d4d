// Every duration that the hub goes by, other than those that a flag or a Placement sets. All are in milliseconds.
const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;

/** For every controller: the longest wait before a failed reconcile is tried again. */
export const MAX_RETRY_MS = 5 * SECOND;

/** For what is tried until it works, such as the installation or reaching the leader: the first and the longest wait. */
export const BACKOFF = { firstMs: 100, maxMs: 2 * SECOND } as const;

export const PLANNING = {
  /** Under a rollout or with hooks, a revision waits for this much quiet, so that one `kubectl apply` makes one revision. */
  settleMs: 2 * SECOND,
  /** Objects that never stop changing still get a revision this often. */
  maxSettleMs: 30 * SECOND,
  /** Where the hub cannot tell that Helm has applied its last object, it takes this much quiet to mean so. */
  helmQuietMs: 10 * SECOND,
  /** Once Helm has finished, a release's After hooks wait this long for healthy objects, which may need those hooks. */
  afterHooksPatienceMs: 2 * MINUTE,
  /** During a burst of edits a placement rests between plans, for at least and at most this long, to batch them. */
  minBurstRestMs: 250,
  maxBurstRestMs: 3 * SECOND,
  /** After an announced revision is sent, its snapshot and status wait this long, so that they do not slow its delivery. */
  headStartMs: 25,
  /** Records whose placement is missing are kept this long, since a restore may bring the placement after them. */
  strayRecordMs: 10 * MINUTE,
} as const;

export const AUTOSCALING = {
  /** A cluster that has not applied its bounds by then is planned around. It covers several passes of an autoscaler. */
  applyMs: MINUTE,
  /** An agent learns by a watch that an autoscaler is gone. One that it still sees after this long is someone else's. */
  noticeMs: 10 * SECOND,
  /** A move that nothing forces is given up after this long, since the pods that wait to go have no autoscaler. */
  moveMs: 5 * MINUTE,
  /** For this long after pods have come or gone, metrics may show the load as it was shared before. */
  metricsMs: MINUTE,
  /** Another's edit of an autoscaled count stands this long, as on one cluster. The autoscaler may be about to be deleted. */
  editMs: 15 * SECOND,
  /** The wait after a write of that count has met a write of the workload's status. */
  conflictMs: 20,
} as const;

/** What one namespace may take of the planner's time, on a hub that it shares. */
export const TENANT_SHARE = {
  /** In the long run. */
  fraction: 1 / 8,
  /** This much planning at a stretch is free, so that an ordinary release is not slowed. */
  freeWorkMs: 5 * SECOND,
  /** A Placement rests no longer, since its rollout and failover rest with it. */
  maxRestMs: 10 * SECOND,
} as const;

export const CAPACITY = {
  /** A plan waits this long for an agent's estimate. The first takes a list of all the cluster's pods. */
  answerMs: 15 * SECOND,
  /** A plan trails an answer by this much, so that one plan covers the answers of many clusters. */
  batchMs: 100,
  /** The default of `replicas.moveAfter`. A cluster autoscaler mostly adds a node within it. */
  moveAfterMs: 2 * MINUTE,
  /** The default of `clusters.returnAfter`. An autoscaler waits as long before it scales down. */
  returnAfterMs: 5 * MINUTE,
  /** For this long, an estimate that the scheduler has contradicted counts only for what the scheduler placed. */
  distrustMs: HOUR,
} as const;

export const HOOKS = {
  /** One plan waits this long for scripts and webhooks in all, so that a slow one delays only its own objects. */
  patienceMs: 500,
  /** A preview has nothing else to do, so it waits for them to the end. */
  previewPatienceMs: 10 * MINUTE,
  /** A call that failed during planning is made again after this long. */
  retryMs: 5 * SECOND,
  /** The same for a call about health or status, of which there is one for each cluster. */
  healthRetryMs: 10 * SECOND,
  /** A health script that reads the clock is run again this often, since no report announces a change in its answer. */
  clockRecheckMs: 30 * SECOND,
  /** Failed calls are retried well within this time, so a failure that has not recurred is about an object that is gone. */
  failureLifetimeMs: 2 * MINUTE,
  /** The least time between two status writes for one ResourceInterpreter, so that a flapping hook writes little. */
  statusRestMs: 2 * SECOND,
  /** How often the hub asks again whether a ResourceInterpreter was deleted by itself or along with its CRD. */
  deletionRecheckMs: SECOND,
  /** The longest wait between tries to put back one that was deleted with its CRD, which only memory holds meanwhile. */
  putBackRetryMs: SECOND,
} as const;

export const WATCHES = {
  /** A list that brings nothing for this long stops holding up the placements that want other types too. */
  listPatienceMs: 10 * SECOND,
  /** A watch that no placement needs stays this long, for the last status write and in case it is needed again. */
  lingerMs: 10 * SECOND,
  /** A removal waits this long for the first list of a type that it has just begun to watch, and then reports the wait. */
  firstListMs: SECOND,
  /** A type whose watch has failed for this long stops holding up the removal of other types' objects. */
  brokenMs: MINUTE,
  /** API servers learn of a CRD's new schema by a watch of their own, which may be this far behind the hub's. */
  schemaDelayMs: 2 * SECOND,
} as const;

export const BURSTS = {
  /** The weight of an event falls to a third in this time. */
  decayMs: 500,
  /** A long burst outlasts a pause of up to this long, so that it is not taken for many short ones. */
  maxPauseMs: 2 * SECOND,
} as const;

export const STATUS = {
  /** Status trails a change by this much. Members often answer within it, which spares a write. */
  trailMs: 100,
  /** The first wait after an object's status write fails. That is mostly a conflict, and health waits for the retry. */
  firstRetryMs: 10,
  /** Outside a burst, the rest between two passes over one placement's records, which batches reports that come together. */
  recordsRestMs: 20,
  /** During a burst that rest is at least and at most this long, so that a placement's status stays recent. */
  minBurstRestMs: 500,
  maxBurstRestMs: 2 * SECOND,
  /** While many clusters connect, an object rests this long between passes, rather than being aggregated for each. */
  connectingRestMs: 2 * SECOND,
  /** After a write of an object's status, mere progress waits this long for every ten of its clusters, up to the most. */
  progressRestPerTenMs: 200,
  maxProgressRestMs: 5 * SECOND,
  /** How often postponed writes are looked at, to see whether the burst or their wait is over. */
  postponedCheckMs: 250,
  // The more writes wait, the longer the burst lasts. With a fixed wait, the number of writes would grow with the
  // square of the size.
  /** During a burst, status that only shows progress waits this long for each that waits, and at least the minimum. */
  progressWaitEachMs: 15,
  minProgressWaitMs: 30 * SECOND,
  /** The same for the Works of one placement. */
  worksWaitEachMs: 150,
  minWorksWaitMs: 10 * SECOND,
  /** Under `--record-works failing`, a binding's status that only shows progress waits this long for the final one. */
  bindingProgressWaitMs: 5 * SECOND,
  /** No write is postponed for longer. */
  maxWaitMs: 2 * MINUTE,
  /** An agent's first messages come in pieces. A MemberCluster rests this long between writes, so that one covers them. */
  clusterRestMs: 200,
} as const;

/** For work that concerns all placements at once: ResourceTypes, and collecting history. */
export const HOUSEKEEPING = {
  /**
   * A pass is followed by a rest of 20 times its length, within these bounds, so that it never takes much of the
   * processor.
   */
  minRestMs: 200,
  maxRestMs: 5 * SECOND,
  /** Collecting trails a change by this much, which leaves the processor to the change. */
  collectAfterMs: SECOND,
  /** Without a change, history is still collected this often, since graces run out. */
  collectEveryMs: MINUTE,
} as const;

export const PRUNING = {
  /** After the read that a removal needs has failed, the next begins this much later. */
  retryMs: SECOND,
  /** How often stored `when-removed` annotations are checked for objects that no member has any more. */
  collectPoliciesMs: HOUR,
} as const;

/** An APIService that the hub replaces stays away this long, so that every API server sees it gone and forgets its Service. */
export const API_SERVICE_GAP_MS = SECOND;

export const STREAMS = {
  /** How often open streams are checked for certificates that have expired. */
  expiryCheckMs: SECOND,
  /** How long a peer has to read the status that ends its stream. One that does not read is dropped without it. */
  finalStatusMs: 2 * SECOND,
  /** A connection is held this long while no hub leads. That outlasts an election, so an agent is served at once after it. */
  holdMs: 20 * SECOND,
  /** How long a standby tries to reach the leader for one connection. */
  relayConnectMs: 2 * SECOND,
  /** A peer that does not finish its TLS handshake in this time is dropped, so that it holds no socket for long. */
  handshakeMs: 30 * SECOND,
  /** A connection without any call is closed after this long, for the same reason. */
  idleMs: MINUTE,
  /** TCP probes a connection that has been silent this long. A standby only relays bytes, so it cannot ping in gRPC. */
  tcpKeepAliveMs: 15 * SECOND,
} as const;

export const PROXY = {
  /** How long a list waits for a cluster. With the rest of the request, its warning comes within 5 s. */
  listMs: 4 * SECOND,
  /** How long a log, a shell or a deletion waits for its member to begin. A kubelet can be slow. */
  answerMs: 30 * SECOND,
  /** How long a list is remembered, for its next page and for a watch that follows it. Clients ask for both at once. */
  rememberMs: MINUTE,
  /** The least time before a watch asks a cluster again, or looks for new clusters. */
  paceMs: 250,
  /** A watch works ReplicaSets out again after this long without any change. */
  resyncMs: 5 * MINUTE,
  /** Longer than Go's client keeps an idle connection, so that the client is the one that closes it. */
  idleMs: 2 * MINUTE,
  /** Longer than the API server keeps any watch open. */
  silenceMs: 4 * HOUR,
} as const;

export const TIERS = {
  /** A region reports the progress of one object no more often, so that its parent's load does not follow the leaves. */
  paceMs: SECOND,
  /** The least time between two summaries of one object, each of which reads every leaf. */
  minRestMs: 10,
  /** A removal is looked at this often, beside the events that concern it. */
  recheckMs: 10 * SECOND,
  /** The least time between two counts of the leaves, each of which may be a write at the parent. */
  countMs: 2 * SECOND,
  /** How long a region's list waits for a leaf. It must end before the parent's `PROXY.listMs`. */
  podListMs: 3 * SECOND,
  /** How long a region's watch of pods lasts. The next takes in the leaves that have come or returned. */
  podWatchMs: 25 * SECOND,
} as const;

export const FREEZES = {
  /** Timers do not follow the wall clock when it is set, so a window's next edge is looked at again this often. */
  recheckMs: 15 * MINUTE,
} as const;

export const IDENTITY = {
  /** The CA outlives any installation, so that it is rotated by choice and never by surprise. */
  authorityLifetimeMs: 20 * 365 * 24 * HOUR,
  /** For this long, someone who comes late is told that a token expired, and not that it is wrong. */
  expiredTokenMs: 24 * HOUR,
  /** The longest wait between tries to write the hub's ConfigMap. The hub serves no agent before that is written. */
  publishRetryMs: 2 * SECOND,
  /** The same for putting back a deleted identity or CRD. A replica that starts meanwhile would make a new identity. */
  putBackRetryMs: SECOND,
} as const;

export const LIFECYCLE = {
  /** How long a new CRD may take to be served before the installation counts as failed. */
  establishMs: 30 * SECOND,
  /** One that is not served by then is stuck. API servers that share a cluster wait 5 s for each other. */
  touchCrdMs: 6 * SECOND,
  /** How often the hub checks that meanwhile. It mostly takes a few of these, and the hub's start waits for it. */
  establishCheckMs: 50,
  /** How long work under way may take to end when the hub stops. The next leader waits for it. */
  windDownMs: SECOND,
  /** How long a stopping hub tries to give up its lease. Without that, the next leader waits for it to expire. */
  resignMs: 3 * SECOND,
} as const;
