/** The logging that this package needs. A winston logger is one. */
export interface Log {
  debug(message: string, fields?: object): unknown;
  info(message: string, fields?: object): unknown;
  warn(message: string, fields?: object): unknown;
  error(message: string, fields?: object): unknown;
}

const discard = (): void => {};
export const silentLog: Log = { debug: discard, info: discard, warn: discard, error: discard };
