version: v2
plugins:
  - local: protoc-gen-es
    out: packages/common/src/gen
    opt: [target=ts, import_extension=ts, erasable_syntax=true]
