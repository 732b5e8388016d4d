import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import { eventually } from '../eventually.ts';
import { scratchDirectory } from '../process/janitor.ts';
import { goArch } from './download.ts';
import { ensureBinaries } from './ensure.ts';
import { cacheDirectory, findBinary, findProgram } from './find.ts';
import { ALL_TOOLS, RELEASES, type Tool } from './releases.ts';

/** A local mirror. A function answers by itself. */
const files = new Map<string, Buffer | string | ((response: ServerResponse) => void)>();
let requests: string[] = [];
const mirror = createServer(({ url = '' }, response) => {
  requests.push(url.slice(1));
  const file = files.get(url.slice(1));
  if (typeof file === 'function') file(response);
  else response.writeHead(file === undefined ? 404 : 200).end(file);
});

function writeProgram(folder: string, name: string, script = `echo ${name}`): string {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return join(folder, name);
}

function publish(): void {
  for (const release of RELEASES) {
    for (const { address, checksumAddress, folder } of release.downloads(goArch())) {
      const root = scratchDirectory('release');
      for (const tool of release.tools) writeProgram(join(root, folder ?? ''), tool);
      const body = folder ? execFileSync('tar', ['-czC', root, folder]) : readFileSync(join(root, basename(address)));
      const digest = createHash('sha256').update(body).digest('hex');
      files.set(address, body);
      files.set(checksumAddress, folder ? `${'0'.repeat(64)}  other.zip\n${digest}  ${basename(address)}\n` : digest);
    }
  }
}

const addressOf = (tool: Tool) => [...files.keys()].find((address) => address.endsWith(`/${tool}`)) ?? '';
let path: string;
let env: NodeJS.ProcessEnv;
const ensure = (tools: Tool[], signal?: AbortSignal) => ensureBinaries(tools, { env, signal, onProgress: () => {} });
const cached = () => readdirSync(cacheDirectory(env)).sort();

function ensureInAnotherProcess() {
  const script = `await (await import(${JSON.stringify(new URL('ensure.ts', import.meta.url))})).ensureBinaries(['kubectl'])`;
  return spawn(process.execPath, ['--input-type=module', '-e', script], { env, stdio: 'ignore' });
}

beforeAll(() => once(mirror.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => mirror.close().closeAllConnections());
beforeEach(() => {
  publish();
  requests = [];
  path = scratchDirectory('path');
  for (const name of ['tar', 'gzip', 'mkdir', 'cp', 'rm']) {
    symlinkSync(findProgram(name, process.env['PATH']) ?? name, join(path, name));
  }
  env = {
    PATH: path,
    SKEIN_SANDBOX_CACHE: scratchDirectory('cache'),
    SKEIN_SANDBOX_MIRROR: `http://127.0.0.1:${(mirror.address() as AddressInfo).port}/`,
  };
});

describe('finding', () => {
  test('prefers the setting to PATH, and installs nothing that it finds', async () => {
    const onPath = writeProgram(path, 'etcd');
    await ensure(['etcd']);
    expect([findBinary('etcd', env), requests]).toEqual([onPath, []]);
    const chosen = writeProgram(scratchDirectory('chosen'), 'etcd');
    expect(findBinary('etcd', { ...env, SKEIN_SANDBOX_BIN: dirname(chosen) })).toBe(chosen);
  });

  test("takes the API server's own kubectl, not another on PATH", async () => {
    writeProgram(path, 'kubectl');
    await ensure(['kubectl']);
    expect(findBinary('kubectl', env)).toBe(join(cacheDirectory(env), 'kubernetes-1.34/bin/kubectl'));
  });

  test.each([
    ['none', /cannot install etcd: SKEIN_SANDBOX_INSTALLER is none/],
    ['conda', /neither micromamba, mamba nor conda/],
    ['apt', /"apt", which is no installer/],
  ])('says why the installer %s gives nothing', async (installer, message) => {
    env['SKEIN_SANDBOX_INSTALLER'] = installer;
    await expect(ensure(['etcd'])).rejects.toThrow(message);
  });
});

describe('conda', () => {
  test('is preferred to downloading, and is asked for conda-forge alone', async () => {
    const [source, record] = [scratchDirectory('conda'), join(path, 'arguments')];
    for (const tool of ['etcd', 'etcdctl', 'unused']) writeProgram(source, tool);
    writeProgram(path, 'micromamba', `echo "$@" > ${record}; mkdir "$4"; cp -R ${source} "$4/bin"`);
    await ensure(['etcd']);
    expect(readFileSync(record, 'utf8')).toContain('--override-channels --channel conda-forge etcd');
    expect(readdirSync(join(cacheDirectory(env), 'etcd-3/bin')).sort()).toEqual(['etcd', 'etcdctl']);
    expect(requests).toEqual([]);
  });

  test('is quoted when it fails', async () => {
    writeProgram(path, 'conda', 'echo nothing provides etcd; exit 1');
    await expect(ensure(['etcd'])).rejects.toThrow(/conda ended \(1\):\nnothing provides etcd/);
    expect(cached()).toEqual([]);
  });
});

describe('downloading', () => {
  test('installs every program once, however many ask', async () => {
    await Promise.all([ensure(ALL_TOOLS), ensure(ALL_TOOLS)]);
    for (const tool of ALL_TOOLS) expect(execFileSync(findBinary(tool, env) ?? '').toString()).toBe(`${tool}\n`);
    expect(requests.sort()).toEqual([...files.keys()].sort());
  });

  test.each([
    ['a wrong checksum', '', 'something else', /kubectl has the checksum \w+, but \w+ was published/],
    ['a page in place of a checksum', '.sha256', '<html>', /holds no checksum for kubectl/],
    ['a missing file', '', (to: ServerResponse) => to.writeHead(404).end(), /kubectl: the server answered 404/],
    ['a broken connection', '', (to: ServerResponse) => to.write('x', () => to.destroy()), /cannot download .*kubectl/],
  ])('keeps nothing after %s', async (_, suffix, answer, message) => {
    files.set(addressOf('kubectl') + suffix, answer);
    await expect(ensure(['kube-apiserver'])).rejects.toThrow(message);
    expect(cached()).toEqual([]);
  });

  test('keeps nothing when it is aborted', async () => {
    const interrupt = new AbortController();
    files.set(addressOf('kubectl'), (response) => response.write('x', () => interrupt.abort()));
    await expect(ensure(['kubectl'], interrupt.signal)).rejects.toMatchObject({ name: 'AbortError' });
    expect(cached()).toEqual([]);
  });

  test('uses nothing from a process that was killed, and clears it away later', async () => {
    files.set(addressOf('kubectl'), (response) => response.write('x'));
    const other = ensureInAnotherProcess();
    await eventually(() => requests.includes(addressOf('kubectl')));
    other.kill('SIGKILL');
    expect(findBinary('kube-apiserver', env)).toBeUndefined();
    utimesSync(join(cacheDirectory(env), cached()[0] ?? ''), 0, 0);
    publish();
    await ensure(['kubectl']);
    expect(cached()).toEqual(['kubernetes-1.34']);
  });

  test('lets two processes install at once', async () => {
    const [body, waiting] = [files.get(addressOf('kubectl')), [] as ServerResponse[]];
    files.set(addressOf('kubectl'), (response) => {
      if (waiting.push(response) === 2) for (const each of waiting) each.end(body);
    });
    const [[code]] = await Promise.all([once(ensureInAnotherProcess(), 'exit'), ensure(['kubectl'])]);
    expect([code, cached()]).toEqual([0, ['kubernetes-1.34']]);
  });

  test('repairs a release that has lost a program', async () => {
    await ensure(['etcd']);
    rmSync(findBinary('etcd', env) ?? '');
    await ensure(['etcd']);
    expect(findBinary('etcd', env)).toBeDefined();
  });
});
