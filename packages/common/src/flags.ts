import { messageOf } from '@skein/kube';
import { InvalidArgumentError, Option } from 'commander';
import { SkeinError } from './api/errors.ts';
import { CLUSTER_NAME_PATTERN } from './api/names.ts';

export interface Address {
  /** Empty for every interface. Node then listens on IPv6 and IPv4, or on IPv4 alone where there is no IPv6. */
  host: string;
  port: number;
}

/** `HOST:PORT`, `[::1]:PORT`, or `:PORT` for every interface. */
export function parseAddress(text: string): Address {
  const [, bracketed, plain, port] = /^(?:\[([0-9a-fA-F:.]+)\]|([\w.-]*)):(\d{1,5})$/.exec(text.trim()) ?? [];
  if (port === undefined || Number(port) > 65_535) {
    throw new SkeinError('InvalidInput', `${JSON.stringify(text)} is not an address: write HOST:PORT`);
  }
  return { host: bracketed ?? plain ?? '', port: Number(port) };
}

export function formatAddress({ host, port }: Address): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/** For the name of a cluster, a namespace or the like. */
export function parseDnsLabel(text: string): string {
  if (CLUSTER_NAME_PATTERN.test(text)) return text;
  throw new SkeinError(
    'InvalidInput',
    'a name is up to 63 lower-case letters, digits and hyphens, with no hyphen at either end',
  );
}

/** Lets a variable set the option too: `--grpc-listen` is `SKEIN_GRPC_LISTEN`. */
export function withVariable(option: Option): Option {
  return option.env(`SKEIN_${option.name().toUpperCase().replaceAll('-', '_')}`);
}

/** A flag that a variable can also set. `fallback` is parsed like any value. */
export function flag<T>(syntax: string, description: string, parse?: (text: string) => T, fallback?: string): Option {
  const option = withVariable(new Option(syntax, description));
  if (fallback !== undefined) option.default(parse ? parse(fallback) : fallback, fallback);
  if (!parse) return option;
  return option.argParser((text: string) => {
    try {
      return parse(text);
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  });
}
