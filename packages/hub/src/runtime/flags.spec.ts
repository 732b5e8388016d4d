import { expect, it } from '@jest/globals';
import { Command } from 'commander';
import { addFlags, checkFlags, type HubFlags } from './flags.ts';

function parse(...args: string[]): HubFlags {
  const command = addFlags(new Command())
    .exitOverride()
    .configureOutput({ writeErr: () => {} });
  return command.parse(args, { from: 'user' }).opts<HubFlags>();
}

it('needs no flag', () => {
  expect(parse()).toMatchObject({ statusGrace: 40_000, shardGrace: 3_600_000, leaseDuration: 15_000 });
  expect(checkFlags(parse())).toBeUndefined();
});

it('takes lists and addresses as templates write them', () => {
  expect(
    parse('--status-kinds', 'Job, Deployment.apps', '--advertise', '', '--peer-address', '[10.0.0.1]:8443'),
  ).toMatchObject({
    statusKinds: ['Job', 'Deployment.apps'],
    advertise: '',
    peerAddress: { host: '10.0.0.1', port: 8443 },
  });
});

it('reads sizes as Kubernetes writes them', () => {
  expect(parse()).toMatchObject({ historyBytes: 256 * 2 ** 20, historyBytesPerPlacement: 32 * 2 ** 20 });
  expect(parse('--history-bytes', '2G', '--history-bytes-per-placement', '0')).toMatchObject({
    historyBytes: 2e9,
    historyBytesPerPlacement: 0,
  });
});

it.each([
  ['', ''],
  ['none', []],
  ['all', ['precedence', 'pod-security', 'service-accounts', 'limits']],
  ['limits, precedence', ['precedence', 'limits']],
])('reads --tenant-rules "%s"', (text, rules) => {
  expect(parse('--tenant-rules', text).tenantRules).toEqual(rules);
});

it.each([
  ['--tenant-rules', 'all,limits', /"all" is not a rule/],
  ['--advertise', ':8443', /give a host/],
  ['--status-kinds', 'apps/v1', /is not a kind/],
  ['--certificate-lifetime', '0s', /between 2s/],
  ['--history-bytes', '64MB', /like 1048576, 500M or 64Mi/],
  ['--history-bytes-per-placement', '-1', /whole number of bytes/],
  ['--join-failures-per-minute', '0', /1 or more/],
])('refuses %s %s', (name, value, cause) => {
  expect(() => parse(name, value)).toThrow(cause);
});

it('refuses lease timings under which two hubs could lead', () => {
  expect(checkFlags(parse('--lease-duration', '10s'))).toMatch(/two hubs/);
});
