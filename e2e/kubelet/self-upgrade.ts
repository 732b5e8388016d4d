// The agent is upgraded by a ClusterPlacement: to images that fail in each way, and then to one that works.
import assert from 'node:assert/strict';
import { eventually } from '@skein/sandbox';
import { kubectl, skein, type Target } from '../support/commands.ts';
import { clusterPlacement } from '../support/fixtures.ts';
import { step } from '../support/step.ts';

const PATIENT = { timeoutMs: 240_000, intervalMs: 1000 };
const AGENT = '-n skein-agent deploy/skein-agent';

/** By tag: how the pod fails. `images.ts` builds all but the first. */
const FAILURES = {
  absent: /ErrImagePull|ImagePullBackOff/,
  crashing: /CrashLoopBackOff|Error/,
  offline: /CrashLoopBackOff|Error/,
};

export async function checkSelfUpgrade(hub: Target, host: Target): Promise<void> {
  const pods = async (): Promise<any[]> => JSON.parse(await kubectl(host, '-n skein-agent get pods -o json')).items;
  const [old] = (await eventually(async () => ((await pods()).length === 1 ? pods() : false), PATIENT)) as any[];
  const setImage = (tag: string) => kubectl(hub, `set image ${AGENT} *=skein:${tag}`);
  await kubectl(hub, 'create namespace skein-agent');
  await kubectl(hub, `-n skein-agent create deployment skein-agent --image=${old.spec.containers[0].image}`);
  const agents = clusterPlacement('agents', { resources: [{ kind: 'Deployment', name: 'skein-agent' }] });
  await kubectl(hub, 'apply -f -', { input: JSON.stringify(agents) });
  await kubectl(hub, `rollout status ${AGENT} --timeout=50s`);

  for (const [tag, reason] of Object.entries(FAILURES)) {
    await step(`  an image that is ${tag} reads as failing, and the old agent stays`, async () => {
      await setImage(tag);
      await eventually(async () => {
        const pod = (await pods()).find(({ spec }) => spec.containers[0].image === `skein:${tag}`);
        const { stdout } = await skein.try(hub, `why ${AGENT}`);
        assert.match(stdout, new RegExp(`^Unhealthy: .*its pods fail: .*(${reason.source})`));
        assert.ok(stdout.includes(pod.metadata.name), stdout);
        console.log(stdout);
      }, PATIENT);
      const kept = (await pods()).find(({ metadata }) => metadata.uid === old.metadata.uid);
      assert.equal(kept.status.containerStatuses[0].restartCount, 0);
    });
  }

  await setImage('next');
  await eventually(() => kubectl(hub, `rollout status ${AGENT} --timeout=20s`), PATIENT);
  await eventually(
    async () =>
      assert.deepEqual(
        (await pods()).map(({ spec }) => spec.containers[0].image),
        ['skein:next'],
      ),
    PATIENT,
  );
  await kubectl(hub, 'delete clusterplacement agents --timeout=50s');
  assert.equal((await pods()).length, 1);
}
