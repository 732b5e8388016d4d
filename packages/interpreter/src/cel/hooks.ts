import { truncate, type CelHealth } from '@skein/common';
import type { Hooks } from '../model/interpretation.ts';
import type { CelPool } from './pool.ts';

export function celHooks(health: CelHealth, pool: CelPool): Partial<Hooks> {
  return {
    async InterpretHealth(object) {
      const result = await pool.run({ health, object });
      return result?.message ? { ...result, message: truncate(result.message, 512) } : (result ?? false);
    },
  };
}
