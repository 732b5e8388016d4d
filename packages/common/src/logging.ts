import type { Log } from '@skein/kube';
import winston from 'winston';

export const LOG_LEVELS = ['error', 'warn', 'info', 'debug'] as const;

/** One JSON object a line, on standard output. */
export function createLog(level: string): Log {
  const logger = winston.createLogger({
    level,
    format: winston.format.combine(winston.format.timestamp(), winston.format.json()),
    transports: [new winston.transports.Console()],
  });
  // winston formats a line before it checks the level.
  const at = (name: string): Log['info'] =>
    logger.isLevelEnabled(name) ? (message, fields) => logger.log({ ...fields, level: name, message }) : () => {};
  return { error: at('error'), warn: at('warn'), info: at('info'), debug: at('debug') };
}
