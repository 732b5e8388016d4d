const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;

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
