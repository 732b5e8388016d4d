import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { readSources } from './definitions.ts';

const scratch = mkdtempSync(join(tmpdir(), 'skein-convert-'));
afterAll(() => rmSync(scratch, { recursive: true }));

/** Saves the files, and reads `paths`, or else each file. */
async function convert(files: Record<string, string | object>, ...paths: string[]) {
  const root = mkdtempSync(join(scratch, 'case-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
  const sources = await readSources((paths.length > 0 ? paths : Object.keys(files)).map((path) => join(root, path)));
  const found = sources.flatMap((source) => ('other' in source ? [] : source));
  return {
    checks: found
      .flatMap(({ interpreters }) => interpreters)
      .map(({ metadata, spec: { target, argoCD, cel } }) => [
        metadata.name,
        `${target.apiVersion} ${target.kind}`,
        argoCD?.health ?? cel?.health,
      ]),
    dropped: found.flatMap(({ dropped }) => dropped),
  };
}

const configMap = (data: object) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'argocd-cm' }, data });

const kustomization = (...healthCheckExprs: unknown[]) => ({
  apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
  kind: 'Kustomization',
  metadata: { name: 'apps' },
  spec: { healthCheckExprs },
});

test('argocd-cm gives the scripts of both sorts of key, and a split key wins', async () => {
  const data = {
    url: 'https://example.com',
    'resource.customizations.health.example.com_Oven': 'split',
    'resource.customizations.useOpenLibs.example.com_Oven': true,
    'resource.customizations.health.Service': 'core',
    'resource.customizations.health.all': 'all',
    'resource.customizations': `
      example.com/Oven: {health.lua: combined}
      "*.example.com/*": {health.lua: wild, health.lua.useOpenLibs: true}
      "*Claim": {health.lua: claim}
      example.com/Hob:`,
  };
  expect(await convert({ 'cm.yaml': configMap(data) })).toEqual({
    checks: [
      ['argocd-oven.example.com', 'example.com/* Oven', 'split'],
      ['argocd-any.any.example.com', '*.example.com/* *', 'wild'],
      ['argocd-anyclaim', 'v1 *Claim', 'claim'],
      ['argocd-anyclaim.any', '*/* *Claim', 'claim'],
      ['argocd-service', 'v1 Service', 'core'],
      ['argocd-any.any', '*/* *', 'all'],
    ],
    dropped: [],
  });
});

test.each<[string, string, string]>([
  ['.health.Secret', 'x', 'Secrets are never shown'],
  ['.health.a_b_C', 'x', 'name it by group and kind'],
  ['.health.example.com/Oven', ' \n', 'it is empty'],
  ['.health.example.com.Oven', 'x', 'name it by group and kind'],
  ['.actions.apps_Deployment', 'x', 'actions for apps/Deployment is not carried over'],
  ['.helth.apps_Deployment', 'x', 'Argo CD has no such setting'],
  ['', '"example.com/{Oven,Hob}": {health.lua: x}', 'no wildcard but *'],
  ['', 'example.com/Oven: {health: x}', 'health without .lua'],
])('resource.customizations%s: %s is named as left behind', async (suffix, value, reason) => {
  const { checks, dropped } = await convert({ 'cm.yaml': configMap({ [`resource.customizations${suffix}`]: value }) });
  expect([checks, dropped[0]]).toEqual([[], expect.stringContaining(reason)]);
});

test.each<[string, string[]]>([
  ['return io.open("/etc/hosts")', ['calls io.open']],
  ['return os.getenv ("A")', ['calls os.getenv']],
  ['return obj.metadata.creationTimestamp', ['reads metadata.creationTimestamp']],
  ['-- io.open()\nlocal function loadState() end loadState() return os.time()', []],
])('the script %j is converted with the warnings %j', async (script, warnings) => {
  expect(await convert({ 'example.com/Oven/health.lua': script })).toEqual({
    checks: [['argocd-oven.example.com', 'example.com/* Oven', script]],
    dropped: warnings.map((warning) => expect.stringContaining(warning)),
  });
});

const FOLDER = {
  'resource_customizations/_.example.org/_/health.lua': 'wild',
  'resource_customizations/example.com/Oven/health.lua': '\ufeffone\r\ntwo',
  'resource_customizations/example.com/Oven/health_test.yaml': 'tests: []',
  'resource_customizations/example.com/Oven/actions/light/action.lua': 'action',
  'resource_customizations/Service/health.lua': 'core',
};
const OVEN = ['argocd-oven.example.com', 'example.com/* Oven', 'one\ntwo'];

test('a folder is read whole, or from a group, a kind or a script', async () => {
  expect((await convert(FOLDER, 'resource_customizations')).checks).toEqual([
    ['argocd-service', 'v1 Service', 'core'],
    ['argocd-any.any.example.org', '*.example.org/* *', 'wild'],
    OVEN,
  ]);
  for (const path of ['example.com', 'example.com/Oven/', 'example.com/Oven/health.lua'])
    expect(await convert(FOLDER, `resource_customizations/${path}`)).toEqual({ checks: [OVEN], dropped: [] });
});

test("argocd-cm wins over a folder's script, in either order", async () => {
  const files = { ...FOLDER, 'cm.yaml': configMap({ 'resource.customizations.health.example.com_Oven': 'mine' }) };
  expect(await convert(files, 'resource_customizations/example.com', 'cm.yaml')).toEqual({
    checks: [OVEN.with(2, 'mine')],
    dropped: [expect.stringMatching(/example.com\/Oven is not carried over: .*cm.yaml:1: argocd-cm has another/)],
  });
});

test("Flux's checks are converted once each, and one without a kind serves its group", async () => {
  const oven = { apiVersion: 'example.com/v1', kind: 'Oven', current: 'a', failed: 'b', inProgress: '' };
  const release = { ...kustomization(oven), apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease' };
  const files = {
    'a.yaml': kustomization(oven, { apiVersion: 'example.com/v1', current: 'c' }),
    'b.yaml': release,
    'c.yaml': kustomization({ ...oven, current: 'other' }),
  };
  expect(await convert(files)).toEqual({
    checks: [
      ['flux-oven.example.com', 'example.com/* Oven', { current: 'a', failed: 'b' }],
      ['flux-any.example.com', 'example.com/* *', { current: 'c' }],
    ],
    dropped: [expect.stringContaining('a.yaml:1: apps has another')],
  });
});

test.each<[object, string]>([
  [configMap({ 'resource.customizations': 'a: b\n*.example.com/*: {}' }), 'argocd-cm: resource.customizations:'],
  [configMap({ 'resource.customizations': '- a' }), 'must map each group/Kind'],
  [configMap({ 'resource.customizations': 'a/B: script' }), 'a/B must hold settings'],
  [configMap({ 'resource.customizations.health.a_B': { hs: 1 } }), 'the script for a/B must be text'],
  [kustomization({ apiVersion: 'a/v1' }), 'healthCheckExprs[0].current is missing'],
  [kustomization({ apiVersion: 'a/v1', current: true }), 'current must be text'],
  [kustomization({ apiVersion: 'a/v1', current: 'a', fail: 'b' }), 'has no field fail'],
  [kustomization({ apiVersion: 'example.com', current: 'a' }), 'are no apiVersion and kind'],
])('%j is refused', async (document, message) => {
  await expect(convert({ 'a.yaml': document })).rejects.toThrow(message);
});

test('a script outside the folders of a group and a kind is refused', async () => {
  await expect(convert({ 'scripts/Oven/health.lua': 'x' })).rejects.toThrow('scripts is no API group');
});
