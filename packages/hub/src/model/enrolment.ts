/** One joining of one cluster. Its certificates all carry it, whatever key they are renewed with. */
export interface Enrolled {
  clusterName: string;
  enrolment: string;
}

export interface AgentCertificate extends Enrolled {
  expiresAt: Date;
  /** The pin of the CA that signed it. */
  authorityPin: string;
}
