import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { eventually, ROOT, scratchDirectory, startCommand } from '../support/index.ts';

const PROGRAM = `
  console.log(JSON.stringify({ pid: process.pid, flags: process.execArgv, args: process.argv.slice(2) }));
  if (process.argv[2] !== 'wait') process.exit(3);
  process.on('SIGTERM', () => (console.log('cleaned up'), process.exit(0)));
  console.log('waiting');
  setInterval(() => {}, 1000);`;
/** Makes the launcher take this Node for version 20. `npm run test:package` uses a real one. */
const AS_NODE_20 = `data:text/javascript,delete process.execve;Object.defineProperty(process.versions,'node',{value:'20.0.0'})`;

/** The launchers as npm installs them, with a small program in the place of the hub. */
function launch(nodeFlags: string[], args: string[], { pinned = true } = {}) {
  const root = scratchDirectory('package');
  cpSync(join(ROOT, 'bin'), join(root, 'bin'), { recursive: true });
  for (const folder of ['dist', 'node_modules/node/bin']) mkdirSync(join(root, folder), { recursive: true });
  writeFileSync(join(root, 'package.json'), '{"type": "module"}');
  writeFileSync(join(root, 'dist/skein-hub.js'), PROGRAM);
  if (pinned) symlinkSync(process.execPath, join(root, 'node_modules/node/bin/node'));
  return startCommand(process.execPath, [...nodeFlags, join(root, 'bin/skein-hub.js'), ...args], {
    env: { NODE_PATH: '' },
  });
}

async function waiting(nodeFlags: string[]) {
  const running = launch(nodeFlags, ['wait']);
  await eventually(() => running.stdout.includes('waiting'));
  return running;
}

describe.each([
  ['Node 24', []],
  ['Node 20', ['--import', AS_NODE_20]],
])('on %s the launcher', (_, nodeFlags) => {
  test('passes arguments down and the exit code up, and sets the V8 flags', async () => {
    const { code, stdout, stderr } = await launch(nodeFlags, ['--inspect', 'a b']).result;
    expect([code, stderr]).toEqual([3, '']);
    expect(JSON.parse(stdout)).toMatchObject({
      args: ['--inspect', 'a b'],
      flags: [expect.stringContaining('semi-space'), expect.stringContaining('heap-growing')],
    });
  });

  test('lets the program handle a signal, and dies of one that it does not handle', async () => {
    expect(await (await waiting(nodeFlags)).stop('SIGTERM')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('cleaned up'),
    });
    expect((await (await waiting(nodeFlags)).stop('SIGHUP')).code).toBe('SIGHUP');
  });
});

test('a killed launcher leaves no program behind', async () => {
  const { stdout } = await (await waiting(['--import', AS_NODE_20])).stop('SIGKILL');
  expect(stdout).toContain('cleaned up');
});

test('without the pinned Node, the launcher says how to get it', async () => {
  const { code, stderr } = await launch(['--import', AS_NODE_20], [], { pinned: false }).result;
  expect([code, stderr]).toEqual([1, expect.stringContaining('allow the install script')]);
});
