export { parseObjects } from './files/objects.ts';
