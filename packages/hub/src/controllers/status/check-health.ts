import type { Interpreter } from '@skein/interpreter';
import { messageOf } from '@skein/kube';
import { withLeafHealth } from '../../decide/health/object-health.ts';
import type { Copy } from '../../decide/status/views.ts';
import type { HealthCheck } from '../../model/report.ts';
import { HOOKS } from '../../model/timing.ts';

/** The health of a copy's last report. Asks the interpreter only when that has not been done. */
export async function checkHealth(
  copy: Copy,
  interpreter: Interpreter,
  kindVersion: number,
): Promise<HealthCheck | undefined> {
  const { report, rendered, plan } = copy;
  // A report is merged over the rendered manifest, so a report about other content would give a wrong object.
  if (!report || report.digest !== rendered?.digest) return undefined;
  const withStatus = plan.placement.spec.statusReporting?.toWork === true;
  const known = report.shared.healthCheck;
  const fresh =
    known?.of === report &&
    known.kindVersion === kindVersion &&
    (known.expiresAtMs ?? Infinity) > Date.now() &&
    (known.retryAtMs ? known.retryAtMs > Date.now() : !withStatus || known.status !== undefined);
  if (fresh) return known;
  const observed = copy.observed();
  if (!observed)
    return {
      of: report,
      kindVersion,
      healthResult: { health: 'Unknown', message: 'the member has no such object' },
      status: { is: undefined },
    };
  try {
    const healthResult = withLeafHealth(await interpreter.health(observed, report), report);
    return {
      of: report,
      kindVersion,
      healthResult,
      expiresAtMs: healthResult.changesWithTime ? Date.now() + HOOKS.clockRecheckMs : undefined,
      status: withStatus ? { is: await interpreter.status(observed) } : undefined,
    };
  } catch (error) {
    return {
      of: report,
      kindVersion,
      healthResult: { health: 'Unknown', message: messageOf(error) },
      retryAtMs: Date.now() + HOOKS.healthRetryMs,
    };
  }
}
