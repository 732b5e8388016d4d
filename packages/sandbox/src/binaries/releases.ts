export type Tool =
  | 'etcd'
  | 'etcdctl'
  | 'kube-apiserver'
  | 'kube-controller-manager'
  | 'kube-scheduler'
  | 'kubectl'
  | 'helm'
  | 'prometheus';

/** One published file. Addresses have no scheme, so that a mirror can be put in front. */
export interface Download {
  address: string;
  /** A lone SHA-256 digest, or lines as `sha256sum` prints them. */
  checksumAddress: string;
  /** For an archive: the folder in it that holds the programs. */
  folder?: string;
}

/** Programs that are installed together. */
export interface Release {
  /** Its folder in the cache. */
  name: string;
  tools: Tool[];
  condaPackages: string[];
  /** The official files for Linux, on an architecture as Go names it. */
  downloads(arch: string): Download[];
}

export const KUBERNETES_TOOLS: Tool[] = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kubectl'];

/** `version` is one such as `1.34.3`. Conda takes the newest patch that it has of that minor version. */
export function kubernetesRelease(version: string): Release {
  const minor = version.split('.', 2).join('.');
  return {
    name: `kubernetes-${minor}`,
    tools: KUBERNETES_TOOLS,
    condaPackages: [`kubernetes-server=${minor}`, `kubernetes-client=${minor}`],
    downloads: (arch) =>
      KUBERNETES_TOOLS.map((tool) => {
        const address = `dl.k8s.io/release/v${version}/bin/linux/${arch}/${tool}`;
        return { address, checksumAddress: `${address}.sha256` };
      }),
  };
}

export const RELEASES: Release[] = [
  kubernetesRelease('1.34.3'),
  {
    name: 'etcd-3',
    tools: ['etcd', 'etcdctl'],
    condaPackages: ['etcd>=3.4.16,<4'],
    downloads(arch) {
      const [base, folder] = ['github.com/etcd-io/etcd/releases/download/v3.6.5', `etcd-v3.6.5-linux-${arch}`];
      return [{ address: `${base}/${folder}.tar.gz`, checksumAddress: `${base}/SHA256SUMS`, folder }];
    },
  },
  {
    name: 'helm-4',
    tools: ['helm'],
    condaPackages: ['kubernetes-helm=4'],
    downloads(arch) {
      const address = `get.helm.sh/helm-v4.2.0-linux-${arch}.tar.gz`;
      return [{ address, checksumAddress: `${address}.sha256sum`, folder: `linux-${arch}` }];
    },
  },
  {
    name: 'prometheus-2',
    tools: ['prometheus'],
    condaPackages: ['prometheus>=2.34,<3'],
    downloads(arch) {
      const [base, folder] = [
        'github.com/prometheus/prometheus/releases/download/v2.53.0',
        `prometheus-2.53.0.linux-${arch}`,
      ];
      return [{ address: `${base}/${folder}.tar.gz`, checksumAddress: `${base}/sha256sums.txt`, folder }];
    },
  },
];

export const ALL_TOOLS: Tool[] = RELEASES.flatMap(({ tools }) => tools);
