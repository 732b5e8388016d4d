import { note, print } from '../../shell/output.ts';
import { paint, shellWord } from '../../shell/terminal.ts';
import { printCommand, type Story } from './story.ts';
import { EXAMPLE, TENANT_ROLES, type Workspace } from './workspace.ts';

const SHOWN = ['kubectl get memberclusters', 'kubectl get placements', 'kubectl get deploy'];

/** Commands for the user to try. They work when pasted in this order. */
const TO_TRY: Record<string, string[]> = {
  'See the fleet': ['kubectl get skein -A', 'kubectl skein status deploy/web', 'kubectl --context east get pods'],
  "See every cluster's pods and logs from the hub": [
    'kubectl --context proxy get pods',
    'kubectl skein logs deploy/web',
  ],
  'Change the image on the hub, and it rolls out everywhere': [
    'kubectl set image deploy/web web=nginx:1.28',
    'kubectl rollout status deploy/web',
    'kubectl wait placement/web --for condition=Ready',
  ],
  'Edit a member, and the edit is undone': [
    'kubectl --context west scale deploy/web --replicas 9',
    'kubectl --context west get deploy web',
  ],
  'Any image with "broken" in its name crashes, and Skein says where': [
    'kubectl set image deploy/web web=nginx:broken',
    'kubectl skein why deploy/web',
  ],
};

/** Prints what the hub says now, and how to go on from another terminal. */
async function printTour(workspace: Workspace): Promise<void> {
  const outputs = await Promise.all(SHOWN.map((commandLine) => workspace.run(commandLine)));
  for (const [i, commandLine] of SHOWN.entries()) printCommand(commandLine, outputs[i]);
  print('\nThe hub counts the replicas of all three members: 2 on each.');
  print('The control planes and their controllers are real. Pods are simulated: no container runs.');

  print('\nIn another terminal:\n');
  print(`export KUBECONFIG=${shellWord(workspace.kubeconfig)}`);
  print(`export PATH=${shellWord(workspace.bin)}:"$PATH"`);
  for (const [purpose, commandLines] of Object.entries(TO_TRY)) {
    print('\n', paint('faint', `# ${purpose}`), `\n${commandLines.join('\n')}`);
  }
  print('\n', paint('good', 'The demo is ready.'), ' Ctrl-C stops it and removes its data.');
}

async function tell(workspace: Workspace): Promise<void> {
  await workspace.run(`kubectl apply -f ${shellWord(TENANT_ROLES)}`);
  note(`applying ${EXAMPLE.file} to the hub`);
  await workspace.run(`kubectl apply -f ${shellWord(EXAMPLE.file)}`);
  await workspace.run('kubectl wait placement/web --for condition=Ready --timeout 3m');
  await workspace.run('kubectl rollout status deploy/web --timeout 1m');
  await printTour(workspace);
}

/** Places an example, and leaves the fleet to the user. */
export async function prepare(): Promise<Story> {
  return { staysUp: true, tell };
}
