import type { Reason } from '@skein/common';

/** Something that a user should hear of. The message gives the cause and what to do. */
export interface Fault {
  reason: Reason;
  message: string;
  /** The object, when it is about one. */
  key?: string;
}
