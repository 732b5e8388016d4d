import { readFileSync, readlinkSync } from 'node:fs';
import { hostname, networkInterfaces, type NetworkInterfaceInfo } from 'node:os';
import { formatAddress, shortHash, type Address } from '@skein/common';

function externalInterfaces(): NetworkInterfaceInfo[] {
  return Object.values(networkInterfaces()).flatMap((addresses = []) => addresses.filter(({ internal }) => !internal));
}

/** Identifies this network namespace, in which a port can be bound only once. */
function networkStack(): string {
  try {
    return readFileSync('/proc/sys/kernel/random/boot_id', 'utf8') + readlinkSync('/proc/self/ns/net');
  } catch {
    return JSON.stringify(externalInterfaces().map(({ mac, address }) => [mac, address]));
  }
}

/**
 * Identifies a listening socket among all machines and pods. A hub keeps its socket until it exits, so a hub that finds
 * its own socket ID on the lease knows that the holder is dead.
 */
export function socketIdOf(listening: Address): string {
  return shortHash(JSON.stringify([hostname(), networkStack(), formatAddress(listening)]), 32);
}

/** Where other replicas can reach a socket. In a pod, that is the pod's address. */
export function reachableAddress({ host, port }: Address): Address {
  if (host !== '0.0.0.0' && host !== '::') return { host, port };
  const usable = externalInterfaces().filter(({ family, scopeid }) => family === 'IPv4' || (host === '::' && !scopeid));
  // A replica without IPv6 must be able to connect too, so IPv4 comes first.
  const chosen = usable.find(({ family }) => family === 'IPv4') ?? usable[0];
  return { host: chosen?.address ?? '127.0.0.1', port };
}
