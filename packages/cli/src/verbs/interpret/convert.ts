import type { ResourceInterpreter } from '@skein/common';
import { Interpreters } from '@skein/interpreter';
import { invalid } from '../../shell/exit.ts';
import { printObjects, warn, type DataFormat } from '../../shell/output.ts';
import { readSources } from './definitions.ts';

export async function convert(files: string[], format: DataFormat): Promise<void> {
  const sources = await readSources(files);
  const converted = new Map<string, ResourceInterpreter>();
  const checker = new Interpreters();
  for (const source of sources) {
    if ('other' in source) {
      const { value, where } = source.other;
      warn(`${where}: ${value.kind} ${value.metadata.name} is left out: it is not an interpreter`);
      continue;
    }
    const { where } = source;
    for (const reason of source.dropped) warn(`${where}: ${reason}`);
    for (const interpreter of source.interpreters) {
      // Karmada's two kinds may share a name. Applied under it, one would replace the other.
      const given = interpreter.metadata.name;
      let name = given;
      for (let n = 2; converted.has(name); n++) name = `${given}-${n}`;
      if (name !== given) warn(`${where}: ${given} becomes ${name}, since an earlier document has that name`);
      converted.set(name, { ...interpreter, metadata: { ...interpreter.metadata, name } });
      for (const problem of await checker.problems(interpreter.spec))
        warn(`${where}: ${name} will not be Valid: ${problem}`);
    }
  }
  checker.close();
  if (sources.every((source) => 'other' in source))
    throw invalid(
      "nothing to convert: give Argo CD's argocd-cm or resource_customizations folder, Flux's Kustomization or HelmRelease, or Karmada's ResourceInterpreterCustomization or ResourceInterpreterWebhookConfiguration",
    );
  printObjects([...converted.values()], format);
}
