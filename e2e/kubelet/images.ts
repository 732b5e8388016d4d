// Skein's image comes from the Dockerfile. Its base, and stand-ins for the upstream images, come from local programs.
import { readFileSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { VERSION } from '@skein/common';
import { binaryPath, findProgram } from '@skein/sandbox';
import { parse } from 'yaml';
import { ROOT } from '../support/paths.ts';
import { run, WORK } from './machine.ts';

/** It sleeps, which suits a pod's sandbox, and can serve HTTP. */
export const BUSYBOX_IMAGE = 'localhost/busybox:local';
const BASE_IMAGE = 'localhost/node:local';

/** By tag: what makes another image of Skein, for the agent to be upgraded to. Nothing listens at the proxy's address. */
const VARIANTS = {
  next: 'VARIANT=next',
  crashing: 'NODE_OPTIONS=--require=/absent.js',
  offline: 'HTTPS_PROXY=http://127.0.0.1:1',
};

function buildah(...args: string[]): string {
  return run('buildah', '--storage-driver=vfs', ...args).trim();
}

/** An image of one program, in /usr/local/bin, with the libraries that it needs. */
function wrapProgram(image: string, path: string, name: string, ...settings: string[]): void {
  const container = buildah('from', 'scratch');
  buildah('copy', container, realpathSync(path), `/usr/local/bin/${name}`);
  // A program with no libraries may still need their loader.
  const loader = sharedLibraries(process.execPath).filter((library) => library.includes('/ld-'));
  for (const library of new Set([...sharedLibraries(path), ...loader]))
    buildah('copy', container, realpathSync(library), library);
  buildah('config', '--env=PATH=/usr/local/bin', ...settings, container);
  buildah('commit', '--rm', '--quiet', container, image);
}

function sharedLibraries(path: string): string[] {
  try {
    return run('ldd', path).match(/\/\S+/g) ?? [];
  } catch {
    // ldd fails on a static program.
    return [];
  }
}

function save(image: string, name: string): void {
  const archive = join(WORK, `${name}.tar`);
  rmSync(archive, { force: true });
  buildah('push', '--quiet', image, `docker-archive:${archive}:${image}`);
}

export function buildImages(): void {
  wrapProgram(BASE_IMAGE, process.execPath, 'node');
  // Under the names in the charts, so that they install with no values.
  const skein = `docker.io/library/skein:${VERSION}`;
  buildah('build', '--isolation=chroot', '--pull-never', `--build-arg=BASE_IMAGE=${BASE_IMAGE}`, '--tag', skein, ROOT);
  save(skein, 'skein');
  for (const [tag, variable] of Object.entries(VARIANTS)) {
    const container = buildah('from', '--pull-never', skein);
    buildah('config', `--env=${variable}`, container);
    buildah('commit', '--rm', '--quiet', container, `docker.io/library/skein:${tag}`);
    save(`docker.io/library/skein:${tag}`, `skein-${tag}`);
  }

  const { controlPlane } = parse(readFileSync(join(ROOT, 'deploy/charts/skein-hub/values.yaml'), 'utf8'));
  for (const [tool, { image }] of [
    ['etcd', controlPlane.etcd],
    ['kube-apiserver', controlPlane.apiServer],
    ['kube-controller-manager', controlPlane.controllerManager],
  ] as const) {
    wrapProgram(image, binaryPath(tool), tool);
    save(image, tool);
  }

  const busybox = findProgram('busybox', process.env['PATH'])!;
  wrapProgram(BUSYBOX_IMAGE, busybox, 'busybox', '--entrypoint=["busybox","sleep","86400"]');
  save(BUSYBOX_IMAGE, 'busybox');
}
