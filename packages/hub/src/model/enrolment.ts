/**
 * Identifies one join of one cluster. Every certificate of that agent carries it, also after a renewal with a new key.
 */
export interface Enrolled {
  clusterName: string;
  enrolment: string;
}

export interface AgentCertificate extends Enrolled {
  expiresAt: Date;
  /** The pin of the CA that signed it. */
  authorityPin: string;
}
