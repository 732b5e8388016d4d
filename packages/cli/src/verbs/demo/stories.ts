import type { PrepareStory } from './story.ts';

/** The values of `--show`. A story is loaded only when it is chosen, since it brings the sandbox with it. */
export const STORIES = {
  rollback: () => import('./rollback.ts'),
  spill: () => import('./spill.ts'),
  tour: () => import('./tour.ts'),
} satisfies Record<string, () => Promise<{ prepare: PrepareStory }>>;

export type StoryName = keyof typeof STORIES;
