// What hub and agent both know of a rollout's checks. It is apart from their schema, which an agent does not load.

export const MAX_CHECKS = 10;

/** Finds `${cluster.NAME}`. With a second `$` before it, it is no variable. */
export const QUERY_VARIABLE = /\$(\$?)\{(cluster\.[^{}]{0,400})\}/g;
