// Loaded on demand, since it brings the hub's planner and the interpreters.
import { Interpreters } from '@skein/interpreter';
import type { Hub } from '../../shell/connection.ts';
import { diff } from './diff.ts';
import { preview, type PreviewOptions } from './preview.ts';
import { render } from './render.ts';

export async function showPreview(
  verb: 'render' | 'diff',
  hub: Hub,
  words: string[],
  options: PreviewOptions,
): Promise<void> {
  const interpreters = new Interpreters();
  try {
    await { render, diff }[verb](await preview(hub, interpreters, words, options), options, hub);
  } finally {
    interpreters.close();
  }
}
