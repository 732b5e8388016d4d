# Put the server's address here, and its CA in caBundle: base64 -w0 < ca.crt
apiVersion: skein.dev/v1alpha1
kind: ResourceInterpreter
metadata:
  name: queues
spec:
  target: { apiVersion: example.com/v1, kind: Queue }
  webhook:
    clientConfig:
      url: https://127.0.0.1:8443/interpret
    operations:
      [InterpretStatus, InterpretHealth, AggregateStatus, InterpretReplica, ReviseReplica, InterpretDependency]
    timeoutSeconds: 5
