// Agents and tokens identify the hub by its CA. So during a rotation the old CA signs the hub's certificate until every
// agent has the new one.
import { X509Certificate } from 'node:crypto';
import { ANNOTATIONS, caPin, counted, listSome, MEMBER_CLUSTERS } from '@skein/common';
import type { KeyedCertificate } from '@skein/common/pki';
import { identitySecret, newAuthority } from '@skein/hub/installation';
import { SECRETS, timestamp, type KubeClient } from '@skein/kube';
import { confirm } from '../../shell/confirm.ts';
import { AnswerIsNo } from '../../shell/exit.ts';
import { note, print, printTable } from '../../shell/output.ts';
import { readTokens } from '../token/list.ts';
import { readIdentity } from './stored-identity.ts';

/** A sentence for each kind of thing that would stop working without the old CA. */
async function needsOfOldAuthority(client: KubeClient, next: KeyedCertificate): Promise<string[]> {
  const pin = caPin(next.certificatePem);
  const clusters = (await client.list(MEMBER_CLUSTERS))
    .filter(
      ({ metadata: { annotations: has = {} } }) => has[ANNOTATIONS.enrolment] && has[ANNOTATIONS.authority] !== pin,
    )
    .map(({ metadata }) => metadata.name);
  const tokens = (await readTokens(client)).filter(({ state }) => state === 'Usable').map(({ id }) => id);
  const needs: string[] = [];
  if (clusters.length > 0)
    needs.push(
      `${counted(clusters.length, 'cluster')} must still connect to take up the new CA: ${listSome(clusters, 20)}`,
    );
  if (tokens.length > 0)
    needs.push(
      `${counted(tokens.length, 'token')} must still be used, deleted or left to expire: ${listSome(tokens, 20)}`,
    );
  return needs;
}

export async function showAuthorities(client: KubeClient): Promise<void> {
  const { authority, nextAuthority } = (await readIdentity(client)).identity;
  const row = (role: string, { certificatePem }: KeyedCertificate): string[] => [
    role,
    caPin(certificatePem).slice(0, 16),
    timestamp(new X509Certificate(certificatePem).validToDate.getTime()),
  ];
  printTable(
    ['CA', 'PIN', 'EXPIRES'],
    [row('current', authority), ...(nextAuthority ? [row('next', nextAuthority)] : [])],
  );
  if (!nextAuthority) return;
  const needs = await needsOfOldAuthority(client, nextAuthority);
  for (const need of needs) print(need);
  if (needs.length === 0) print('Nothing needs the old CA: run "kubectl skein ca finish".');
}

export async function beginRotation(client: KubeClient): Promise<void> {
  const { identity, secret } = await readIdentity(client);
  if (identity.nextAuthority) return note('A rotation is already under way: see "kubectl skein ca status".');
  await client.update(SECRETS, identitySecret({ ...identity, nextAuthority: await newAuthority() }, secret));
  print('Added a new CA.');
  note('Take a new backup now: agents will soon have certificates that older backups cannot verify.');
  note('Follow the rotation with "kubectl skein ca status", and end it with "kubectl skein ca finish".');
}

export async function finishRotation(client: KubeClient, options: { force?: boolean; yes?: boolean }): Promise<void> {
  const { identity, secret } = await readIdentity(client);
  const { nextAuthority, ...rest } = identity;
  if (!nextAuthority) return note('No rotation is under way: begin one with "kubectl skein ca rotate".');
  const needs = await needsOfOldAuthority(client, nextAuthority);
  for (const need of needs) note(need);
  if (needs.length > 0 && !options.force) throw new AnswerIsNo('The old CA is still needed. Wait, or pass --force.');
  if (needs.length > 0) await confirm('Drop the old CA, and cut these off?', options);
  await client.update(SECRETS, identitySecret({ ...rest, authority: nextAuthority }, secret));
  print('Dropped the old CA.');
  note('Take a new backup now.');
}
