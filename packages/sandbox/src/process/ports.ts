import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';

export const LOOPBACK = '127.0.0.1';

/** Below the range that kernels hand out by themselves, so no outgoing connection takes a stopped server's port. */
const [FIRST_PORT, LAST_PORT] = [15_000, 30_000];

/**
 * A free loopback TCP port, which no other sandbox takes until this process ends. The lock is a UDP socket with the
 * same number, so it also holds while the server that uses the port is down.
 */
export async function reservePort(): Promise<number> {
  for (let attempt = 1; ; attempt++) {
    const port = randomInt(FIRST_PORT, LAST_PORT);
    const lock = createSocket('udp4').unref();
    try {
      await once(lock.bind(port, LOOPBACK), 'listening');
      const probe = createServer().listen(port, LOOPBACK);
      await once(probe, 'listening');
      await once(probe.close(), 'close');
      return port;
    } catch (cause) {
      lock.close();
      if (attempt === 200) throw new Error(`found no free port on ${LOOPBACK}`, { cause });
    }
  }
}
