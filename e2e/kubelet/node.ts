// One real node: containerd, the kubelet, pod networking, Services and DNS, round a sandbox control plane.
import { globSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createAuthority, issueCertificate } from '@skein/common/pki';
import { eventually, ManagedProcess, startControlPlane, type ControlPlane } from '@skein/sandbox';
import { kubectl } from '../support/commands.ts';
import { BUSYBOX_IMAGE } from './images.ts';
import { CNI_PLUGINS, NODE_IP, run, WORK } from './machine.ts';

const NODE = 'node';
const CONFIG = '/run/config';
const SOCKET = '/run/containerd/containerd.sock';
const POD_CIDR = '10.244.0.0/24';
export const VOLUMES = '/var/lib/volumes';

function configFile(name: string, content: string | object): string {
  mkdirSync(CONFIG, { recursive: true });
  writeFileSync(join(CONFIG, name), typeof content === 'string' ? content : JSON.stringify(content));
  return join(CONFIG, name);
}

function daemon(command: string, ...args: string[]): Promise<void> {
  const logFile = join(WORK, `${command}.log`);
  rmSync(logFile, { force: true });
  return new ManagedProcess({ name: command, command, args, logFile }).start();
}

/** Pods reach the API server at its Service's address, so on the node's address it has a certificate for that. */
async function startHostPlane(): Promise<ControlPlane> {
  const lifetimeMs = 86_400_000;
  const authority = await createAuthority('pods', lifetimeMs);
  const server = await issueCertificate(authority, {
    commonName: 'kubernetes',
    usages: ['server'],
    hosts: ['10.96.0.1'],
    lifetimeMs,
  });
  const plane = await startControlPlane({
    name: 'host',
    controllers: 'workloads',
    simulatedNode: false,
    apiServerArgs: [
      '--bind-address=0.0.0.0',
      `--advertise-address=${NODE_IP}`,
      '--endpoint-reconciler-type=lease',
      // It must reach the kubelet at the node's address. Here the network namespace is what confines it.
      '--egress-selector-config-file=',
      '--kubelet-preferred-address-types=InternalIP',
      `--tls-sni-cert-key=${configFile('pods.crt', server.certificatePem)},${configFile('pods.key', server.keyPem)}:${NODE_IP}`,
    ],
  });
  plane.controllerManager!.args.push(`--root-ca-file=${configFile('ca.crt', authority.certificatePem)}`);
  await plane.controllerManager!.restart();
  return plane;
}

async function startContainerd(): Promise<void> {
  configFile('pods.conflist', {
    cniVersion: '1.0.0',
    name: 'pods',
    plugins: [{ type: 'ptp', ipam: { type: 'host-local', subnet: POD_CIDR, routes: [{ dst: '0.0.0.0/0' }] } }],
  });
  const config = `version = 2
    [plugins."io.containerd.internal.v1.opt"]
    path = "/var/lib/containerd-opt"
    [plugins."io.containerd.grpc.v1.cri"]
    sandbox_image = "${BUSYBOX_IMAGE}"
    restrict_oom_score_adj = true
    disable_hugetlb_controller = true
    disable_apparmor = true
    cni = { bin_dir = "${CNI_PLUGINS}", conf_dir = "${CONFIG}" }`;
  await daemon('containerd', `--config=${configFile('containerd.toml', config)}`);
  await eventually(() => run('ctr', '--address', SOCKET, 'version'));
  for (const archive of globSync(join(WORK, '*.tar')))
    run('ctr', '--address', SOCKET, '-n', 'k8s.io', 'images', 'import', archive);
}

function startKubelet(kubeconfig: string): Promise<void> {
  const config = configFile('kubelet.yaml', {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    containerRuntimeEndpoint: `unix://${SOCKET}`,
    // Nothing outside this network namespace can connect.
    authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
    authorization: { mode: 'AlwaysAllow' },
    clusterDNS: [NODE_IP],
    clusterDomain: 'cluster.local',
    resolvConf: '',
    cgroupsPerQOS: false,
    enforceNodeAllocatable: [],
    localStorageCapacityIsolation: false,
    makeIPTablesUtilChains: false,
    failSwapOn: false,
    evictionHard: { 'memory.available': '1Mi' },
    volumePluginDir: '/var/lib/volume-plugins',
  });
  return daemon(
    'kubelet',
    `--config=${config}`,
    `--kubeconfig=${kubeconfig}`,
    `--node-ip=${NODE_IP}`,
    `--hostname-override=${NODE}`,
  );
}

async function startServices(kubeconfig: string): Promise<void> {
  await daemon(
    'kube-proxy',
    `--kubeconfig=${kubeconfig}`,
    `--hostname-override=${NODE}`,
    `--cluster-cidr=${POD_CIDR}`,
    '--proxy-mode=nftables',
    // Leaves the size of the machine's connection table alone.
    '--conntrack-max-per-core=0',
  );
  const corefile = `cluster.local:53 in-addr.arpa:53 {
    bind ${NODE_IP}
    kubernetes cluster.local in-addr.arpa {
      kubeconfig ${kubeconfig} host
    }
  }`;
  await daemon('coredns', '-conf', configFile('Corefile', corefile));
}

async function offerVolumes(plane: ControlPlane): Promise<void> {
  for (const name of ['a', 'b', 'c']) {
    const path = join(VOLUMES, name);
    mkdirSync(path, { recursive: true });
    const onNode = { matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'In', values: [NODE] }] };
    const spec = {
      capacity: { storage: '8Gi' },
      accessModes: ['ReadWriteOnce'],
      local: { path },
      nodeAffinity: { required: { nodeSelectorTerms: [onNode] } },
    };
    await kubectl(plane, 'create -f -', {
      input: JSON.stringify({ apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name }, spec }),
    });
  }
}

export async function startNode(): Promise<ControlPlane> {
  await startContainerd();
  const plane = await startHostPlane();
  await startKubelet(plane.kubeconfig);
  await eventually(() => kubectl(plane, `wait node/${NODE} --for=condition=Ready --timeout=5s`), { intervalMs: 1000 });
  await startServices(plane.kubeconfig);
  await offerVolumes(plane);
  return plane;
}
