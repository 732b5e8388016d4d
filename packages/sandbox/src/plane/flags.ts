import { spawnSync } from 'node:child_process';
import { LOOPBACK } from '../process/ports.ts';
import type { PlaneCertificates } from './certificates.ts';

/**
 * - `none`: only etcd and the API server. Namespaces never finish deleting, and nothing is garbage collected.
 * - `housekeeping`: what a hub needs. Namespaces, garbage collection, service accounts, role aggregation.
 * - `workloads`: those, the workload controllers and the scheduler.
 */
export type Controllers = 'none' | 'housekeeping' | 'workloads';

const HOUSEKEEPING = [
  'namespace',
  'garbagecollector',
  'serviceaccount',
  'serviceaccount-token',
  'root-ca-cert-publisher',
  'clusterrole-aggregation',
  'pvc-protection',
  'pv-protection',
];

const WORKLOADS = [
  'deployment',
  'replicaset',
  'replicationcontroller',
  'statefulset',
  'daemonset',
  'job',
  'cronjob',
  'ttl-after-finished',
  'horizontalpodautoscaling',
  'disruption',
  'endpoint',
  'endpointslice',
  'persistentvolume-binder',
  'resourcequota',
  'podgc',
];

/** These make up most of `/metrics`, which is read whenever writes are counted. */
const UNREAD_HISTOGRAMS = [
  'etcd_request_duration_seconds',
  'apiserver_request_duration_seconds',
  'apiserver_request_sli_duration_seconds',
  'apiserver_request_body_size_bytes',
  'apiserver_response_sizes',
  'apiserver_watch_cache_read_wait_seconds',
  'apiserver_watch_events_sizes',
];

const CLIENT_FLAGS = ['--leader-elect=false', '--secure-port=0', '--kube-api-qps=1000', '--kube-api-burst=2000'];

/** Old releases refuse the flag, and some that take it do not list it in their help. */
export function canSkipFsync(etcd: string): boolean {
  return spawnSync(etcd, ['--unsafe-no-fsync', '--version']).status === 0;
}

export function etcdFlags(etcd: { dataDirectory: string; url: string; peerPort: number; fsync: boolean }): string[] {
  const peerUrl = `http://${LOOPBACK}:${etcd.peerPort}`;
  return [
    `--data-dir=${etcd.dataDirectory}`,
    `--listen-client-urls=${etcd.url}`,
    `--advertise-client-urls=${etcd.url}`,
    `--listen-peer-urls=${peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=default=${peerUrl}`,
    // It asks for no credentials, so it must not speak anything that a web page could send.
    '--enable-grpc-gateway=false',
    // A lone member still waits out one election at each start.
    '--heartbeat-interval=50',
    '--election-timeout=250',
    // Its log holds each write at once, so the database file can follow in larger steps.
    ...(etcd.fsync ? [] : ['--unsafe-no-fsync', '--backend-batch-interval=2s']),
  ];
}

/** The admission plugins that an API server must do without. */
export function admissionToDisable(controllers: Controllers, admissionWebhooks: boolean): string[] {
  return [
    // No controller here would lift the taint from a new node, or make a missing service account.
    'TaintNodesByCondition',
    ...(controllers === 'none' ? ['ServiceAccount', 'StorageObjectInUseProtection'] : []),
    ...(admissionWebhooks ? [] : ['MutatingAdmissionWebhook', 'ValidatingAdmissionWebhook']),
  ];
}

export function apiServerFlags(server: {
  port: number;
  etcdUrl: string;
  files: PlaneCertificates['files'];
  disabledAdmission: string[];
}): string[] {
  const { files, disabledAdmission } = server;
  return [
    `--etcd-servers=${server.etcdUrl}`,
    `--bind-address=${LOOPBACK}`,
    `--advertise-address=${LOOPBACK}`,
    `--secure-port=${server.port}`,
    '--endpoint-reconciler-type=none',
    `--tls-cert-file=${files.serverCertificate}`,
    `--tls-private-key-file=${files.serverKey}`,
    `--client-ca-file=${files.ca}`,
    `--service-account-key-file=${files.serviceAccountKey}`,
    `--service-account-signing-key-file=${files.serviceAccountKey}`,
    '--service-account-issuer=https://kubernetes.default.svc',
    '--service-cluster-ip-range=10.96.0.0/16',
    '--authorization-mode=RBAC',
    '--allow-privileged',
    `--disable-admission-plugins=${disabledAdmission.join(',')}`,
    '--enable-priority-and-fairness=false',
    // Streamed lists need progress notifications, which older etcd releases do not send.
    '--feature-gates=WatchList=false',
    '--shutdown-watch-termination-grace-period=1s',
    '--profiling=false',
    `--disabled-metrics=${UNREAD_HISTOGRAMS.join(',')}`,
  ];
}

export function controllerManagerFlags(
  kubeconfig: string,
  files: PlaneCertificates['files'],
  controllers: Controllers,
): string[] {
  return [
    `--kubeconfig=${kubeconfig}`,
    ...CLIENT_FLAGS,
    `--controllers=${[...HOUSEKEEPING, ...(controllers === 'workloads' ? WORKLOADS : [])].join(',')}`,
    `--root-ca-file=${files.ca}`,
    `--service-account-private-key-file=${files.serviceAccountKey}`,
  ];
}

export function schedulerFlags(kubeconfig: string): string[] {
  return [`--kubeconfig=${kubeconfig}`, ...CLIENT_FLAGS];
}
