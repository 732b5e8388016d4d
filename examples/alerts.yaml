# Example Prometheus alerts. For the Prometheus operator, put `groups` under the `spec` of a PrometheusRule.
# The `job` labels are those that the charts' ServiceMonitors give. The last group belongs on each member.
groups:
  - name: skein-hub
    rules:
      - alert: SkeinHubHasNoLeader
        expr: absent(leader_election_master_status{job="skein-hub"} == 1)
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: No hub leads, so changes do not reach members and status is stale. Workloads run on.
          description: Run "kubectl skein check", and look at the hub's pods and its API server.
      - alert: SkeinClustersDisconnected
        expr: max(skein_connected_clusters) < max_over_time(max(skein_connected_clusters)[1h:1m])
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Fewer clusters are connected than in the past hour.
          description: Run "kubectl get memberclusters" to see which. This also fires after a cluster has left on purpose.
      - alert: SkeinPropagationSlow
        expr: histogram_quantile(0.9, sum by (le) (rate(skein_propagation_seconds_bucket[10m]))) > 10
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: One change in ten takes more than 10 s to reach its members.
      - alert: SkeinObjectsDrifted
        expr: max(skein_drifted_objects) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} objects on members differ from the hub."
          description: Run "kubectl skein status -A", then "kubectl skein diff" on what it shows.
      - alert: SkeinRolloutHeld
        expr: max by (reason) (skein_held_rollouts{reason=~"Halted|NoEvidence"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} rollouts wait for a person: {{ $labels.reason }}."
          description: Run "kubectl skein status -A", then "kubectl skein why" on the Placement that it shows.
      - alert: SkeinRolloutHalted
        expr: sum(increase(skein_rollout_steps_total{step="RolloutHalted"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: An object, a hook or a check has failed in a rollout, or its deadline has passed.
          description: Run "kubectl get events -A --field-selector reason=RolloutHalted" to see which.
      - alert: SkeinApprovalAwaited
        expr: max(skein_held_rollouts{reason="AwaitingApproval"}) > 0
        for: 4h
        labels: {severity: info}
        annotations:
          summary: "{{ $value }} rollouts wait for approval, and one or another has for four hours."
          description: Run "kubectl skein status -A", then "kubectl skein rollout approve".
      - alert: SkeinWindowInvalid
        expr: max(skein_frozen_clusters{reason="InvalidWindow"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} clusters take no changes, because one of their windows cannot be read."
          description: Run "kubectl skein status -A", then "kubectl skein why" on the cluster that it shows.
      - alert: SkeinRolledBack
        expr: max(skein_pinned_placements{cause="Rollback"}) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} Placements were rolled back, and wait for a fix."
          description: Run "kubectl skein status -A", then "kubectl skein why" on the Placement that it shows.
      - alert: SkeinNamespaceOverLimit
        expr: max(skein_placements_over_limit) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} Placements send no changes, because their namespace is past a limit."
          description: Run "kubectl skein status -A", then "kubectl skein why" on the Placement that it shows.
      - alert: SkeinReconcileErrors
        expr: sum by (controller) (rate(controller_runtime_reconcile_errors_total{job="skein-hub"}[10m])) > 0
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: The hub's {{ $labels.controller }} controller keeps failing. Its log says why.
      - alert: SkeinQueueBacklog
        expr: min_over_time(workqueue_depth{job="skein-hub"}[10m]) > 100
        labels: {severity: warning}
        annotations:
          summary: The hub's {{ $labels.name }} queue has not drained for ten minutes.
      - alert: SkeinAuthorityExpires
        expr: skein_ca_expiry_timestamp_seconds > 0 and skein_ca_expiry_timestamp_seconds - time() < 90 * 86400
        labels: {severity: warning}
        annotations:
          summary: The CA by which agents know the hub expires within 90 days. Rotate it.

  - name: skein-control-plane
    rules:
      - alert: SkeinControlPlaneCertificateExpires
        expr: skein_control_plane_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The certificates in the Secret {{ $labels.secret }} were not renewed, and expire within 14 days.
          description: The log of the hub chart's "certificates" Deployment says why.
      - alert: SkeinControlPlaneCertificatesUnattended
        expr: absent(skein_control_plane_certificate_expiry_timestamp_seconds)
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Nothing renews the dedicated control plane's certificates. Leave this group out in other modes.

  - name: skein-agent
    rules:
      - alert: SkeinAgentDisconnected
        expr: (skein_agent_connected == 0 unless skein_agent_standing_by == 1) or absent(skein_agent_connected)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: This cluster gets no changes from the hub. The agent's log says why.
      - alert: SkeinChecksHaveNoResult
        expr: increase(skein_agent_checks_total{result="unknown"}[2m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A rollout's check gets no data or an error from this cluster's Prometheus, and will halt at its deadline.
          description: On the hub, "kubectl skein status" on the Placement gives the cause.
      - alert: SkeinAgentCertificateExpires
        expr: skein_agent_certificate_expiry_timestamp_seconds > 0 and skein_agent_certificate_expiry_timestamp_seconds - time() < 7 * 86400
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The agent's certificate expires within 7 days. After that it needs a new token.
