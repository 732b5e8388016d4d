import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';

export type Tool = 'etcd' | 'kube-apiserver' | 'kube-controller-manager' | 'kube-scheduler' | 'kubectl' | 'helm';

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The path of a program, from `SKEIN_SANDBOX_BIN` or `PATH`. */
export function binaryPath(tool: Tool): string {
  const directories = [process.env['SKEIN_SANDBOX_BIN'], process.env['PATH']].flatMap(
    (list) => list?.split(delimiter) ?? [],
  );
  const path = directories.map((directory) => join(directory, tool)).find(isExecutable);
  if (!path) throw new Error(`${tool} is neither in SKEIN_SANDBOX_BIN nor on PATH`);
  return path;
}
