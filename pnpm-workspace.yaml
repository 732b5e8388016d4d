packages:
  - packages/*
  - e2e
  - bench
  - examples/interpreters/webhook

allowBuilds:
  node: true
  esbuild: false
  unrs-resolver: false
  '@bufbuild/buf': false
  '@parcel/watcher': false
  protobufjs: false
