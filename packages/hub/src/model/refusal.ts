import type { status } from '@grpc/grpc-js';

/** An answer for an agent. Its message ends up in that agent's log, so it says what to do. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  readonly code: status;

  constructor(code: status, message: string) {
    super(message);
    this.code = code;
  }
}

export function howToRejoin(clusterName: string): string {
  return `give the agent a token from "kubectl skein token create --cluster-name ${clusterName}"`;
}
