import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { HUB_NAMESPACE } from '@skein/common';
import type { Page } from 'playwright-core';
import { serveUi } from '../cli/large-fleet.ts';
import {
  apply,
  applyYaml,
  deployment,
  eventually,
  expectCondition,
  expectObject,
  helm,
  kubectl,
  placement,
  skein,
  TcpProxy,
  useFleet,
} from '../support/index.ts';
import { expectLink, isGrey, useTabs } from './page.ts';

/** The manual's promise. */
const NOTICE_MS = 10_000;
const NO_LEADER = /This may be out of date: it is \d+ seconds? old\. No skein-hub has led since/;

const fleet = useFleet({
  members: 1,
  controllers: 'workloads',
  hubPlane: { controllers: 'none' },
  apiProxy: true,
  agentArgs: ['--pod-access', 'logs'],
});
const open = useTabs();
const links: TcpProxy[] = [];
let hubLink: TcpProxy;
let pluginLink: TcpProxy;
let tenant: string;
let adminUi: Awaited<ReturnType<typeof serveUi>>;
let tenantUi: typeof adminUi;

/** An administrator's kubeconfig that reaches the API server over a link that the test can break. */
async function overLink(user: string): Promise<[TcpProxy, string]> {
  const link = await TcpProxy.start(new URL(fleet.hub.server).host);
  links.push(link);
  return [link, await fleet.hub.kubeconfigFor(user, { group: 'system:masters', server: `https://${link.address}` })];
}

async function openLive(url: URL): Promise<Page> {
  const page = await open(url);
  await expectLink(page, 'Live');
  await page.getByLabel('shop/app on east: Available').waitFor();
  await eventually(async () => expect(await isGrey(page)).toBe(false));
  return page;
}

async function expectOld(page: Page, notice: RegExp): Promise<void> {
  await expectLink(page, 'Not live', NOTICE_MS);
  expect(await page.getByRole('alert').innerText()).toMatch(notice);
  expect(await isGrey(page)).toBe(true);
}

async function expectLiveAgain(page: Page): Promise<void> {
  await expectLink(page, 'Live');
  await eventually(async () => expect([await isGrey(page), await page.getByRole('alert').count()]).toEqual([false, 0]));
}

/**
 * Has `during` bring a fault about and look at the pages, then mends it. A stall of the machine can make one try miss the
 * promised time, so it is tried again. A page that is too slow misses it every time.
 */
function tryFault(pages: Page[], during: () => Promise<unknown>, mend: () => unknown): Promise<void> {
  return eventually(async () => {
    try {
      await during();
    } finally {
      await mend();
      await Promise.all(pages.map(expectLiveAgain));
    }
  });
}

beforeAll(async () => {
  // The tenant has the chart's roles and no others.
  const chart = `template skein-hub deploy/charts/skein-hub -n ${HUB_NAMESPACE} --set controlPlane.mode=host`;
  await applyYaml(fleet.hub, await helm(undefined, `${chart} -s templates/hub/roles.yaml`));
  await kubectl(fleet.hub, `-n ${HUB_NAMESPACE} delete rolebinding skein-hub-lease`);
  await kubectl(fleet.hub, 'create namespace shop');
  await kubectl(fleet.hub, '-n shop create rolebinding team --clusterrole skein-editor --user tenant');
  tenant = await fleet.hub.kubeconfigFor('tenant', { namespace: 'shop' });

  let [hub, admin] = ['', ''];
  [hubLink, hub] = await overLink('hub');
  [pluginLink, admin] = await overLink('admin');
  fleet.hubProcess.args.push('--kubeconfig', hub);
  await fleet.hubProcess.restart();
  await apply(fleet.hub, deployment('shop'), placement('shop'));
  await expectCondition(fleet.hub, placement('shop'), 'Ready');
  [adminUi, tenantUi] = await Promise.all([serveUi(admin, 'ui -A'), serveUi(tenant, 'ui')]);
});
afterAll(() => Promise.all([adminUi?.running.stop(), tenantUi?.running.stop(), ...links.map((link) => link.stop())]));

test('pods that crash after a finished rollout are a problem, with their reason, and their log for whoever may read it', async () => {
  const page = await openLive(tenantUi.url);
  await page.getByText('Problems only').click();
  const recover = fleet.member('east').node.set('Fail', { namespace: 'shop' });
  await page.getByLabel('shop/app on east: Unhealthy').click();
  const panel = page.locator('aside');
  await panel.getByText(/^Pod web-/).waitFor();
  await eventually(async () =>
    expect(await panel.innerText()).toMatch(/its pods fail: CrashLoopBackOff.*Pod web-\S+: CrashLoopBackOff/s),
  );
  expect(await panel.locator('pre').count()).toBe(0);
  await kubectl(fleet.hub, '-n shop create role logs --verb get --resource pods/log');
  await kubectl(fleet.hub, '-n shop create rolebinding logs --role logs --user tenant');
  expect(await panel.getByLabel('The last lines of its log').innerText()).toMatch(/^started .*\nexited with code 1$/);
  recover();
  await expectCondition(fleet.hub, placement('shop'), 'Ready');
});

test("a Placement's timeline has its stages, approver and checks, and what changed for whoever may read that", async () => {
  const app = (stage: object) =>
    placement('shop', 'timeline', {
      resources: [{ kind: 'Secret', name: 'db' }],
      rollout: { stages: [{ name: 'canary', ...stage }] },
    });
  const secret = (password: string) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { namespace: 'shop', name: 'db', annotations: { note: `<b>${password.length}</b>` } },
    stringData: { password },
  });
  await apply(fleet.hub, secret('first'), app({ approval: 'Manual' }));
  await expectCondition(fleet.hub, app({}), 'Ready', { reason: 'AwaitingApproval' });
  await skein(tenant, 'rollout approve placement/timeline');
  await expectCondition(fleet.hub, app({}), 'Ready');
  await apply(fleet.hub, secret('second'), app({ checks: [{ name: 'errors', promql: 'errors', max: 0 }] }));
  // The page opens the latest revision by itself, so a click would close the first while it is that.
  await expectObject(fleet.hub, app({}), { status: { revision: 2 } });

  const panelAt = async (url: URL) => {
    const page = await openLive(url);
    await page.locator('button.placement', { hasText: 'timeline' }).click();
    await page.getByText('What changed in revision 2').click();
    await page.locator('summary', { hasText: 'Revision 1' }).click();
    return page.locator('aside');
  };
  const [admin, team] = [await panelAt(adminUi.url), await panelAt(tenantUi.url)];
  await eventually(async () => {
    expect(await team.innerText()).toMatch(
      /errors on east.*has no Prometheus.*you need the right.*stage canary by "tenant" \(an unverified name\)/s,
    );
    expect(await admin.locator('.diff').innerText()).toMatch(/^- +password: .*\(before\).*^\+ +note: .?<b>6<\/b>/ms);
  });
  expect(await admin.innerText()).not.toContain(btoa('second'));
  await kubectl(fleet.hub, '-n shop delete placement/timeline secret/db');
});

test.each<[string, () => unknown, () => unknown]>([
  ['stopped', () => fleet.hubProcess.stop(), () => fleet.hubProcess.start()],
  ['killed', () => fleet.hubProcess.kill(), () => fleet.hubProcess.start()],
  ['frozen', () => fleet.hubProcess.pause(), () => fleet.hubProcess.resume()],
  ['cut from its API server', () => hubLink.blackHole(), () => hubLink.restore()],
])('when the hub is %s, the page, status and why tell everyone how old their data is', async (_, fail, mend) => {
  const pages = [await openLive(adminUi.url), await openLive(tenantUi.url)];
  const during = async () => {
    await fail();
    await Promise.all(pages.map((page) => expectOld(page, NO_LEADER)));
    for (const { stderr } of await Promise.all(
      ['status', 'why placement/app'].map((words) => skein.try(tenant, words)),
    ))
      expect(stderr).toMatch(NO_LEADER);
  };
  await tryFault(pages, during, mend);
});

test('when the API server goes silent, the page says so, and then shows what it missed', async () => {
  const page = await openLive(adminUi.url);
  const during = async () => {
    pluginLink.blackHole();
    await apply(fleet.hub, placement('shop', 'meanwhile', { resources: [{ kind: 'ConfigMap', name: 'none' }] }));
    await expectOld(page, /it is \d+ seconds old\. The hub's API server cannot be read/);
  };
  await tryFault([page], during, () => pluginLink.restore());
  await page.getByText('shop/meanwhile').waitFor();
  await kubectl(fleet.hub, '-n shop delete placement meanwhile');
});

test('when the plugin is suspended or killed, the page says so, and the age goes on growing', async () => {
  const { running, url } = await serveUi(tenant, 'ui');
  const page = await openLive(url);
  const noAnswer = /it is \d+ seconds? old\. "kubectl skein ui" does not answer/;
  const during = () => {
    process.kill(running.pid, 'SIGSTOP');
    return expectOld(page, noAnswer);
  };
  await tryFault([page], during, () => process.kill(running.pid, 'SIGCONT'));

  await running.stop('SIGKILL');
  await expectOld(page, noAnswer);
  await page.getByText(/it is ([2-9]|\d\d) seconds old/).waitFor();
});
