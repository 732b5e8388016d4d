import { optional, text } from './schema.ts';

/** The fields of an `ObjectId`. */
export const objectIdFields = {
  group: text('The API group; empty for the core group.'),
  kind: text('The kind.'),
  namespace: optional(text('The namespace, if it has one.')),
  name: text('The name.'),
};
