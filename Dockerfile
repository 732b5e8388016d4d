# Run `npm run build` first. The bundles are plain JavaScript, so one build serves every architecture.
# Any base will do that has Node 24 or later on PATH as `node`.
ARG BASE_IMAGE=docker.io/library/node:24-alpine
FROM ${BASE_IMAGE}

LABEL org.opencontainers.image.title="Skein" org.opencontainers.image.licenses="Apache-2.0"
WORKDIR /opt/skein
COPY LICENSE package.json ./
COPY bin bin/
COPY dist dist/

USER 65532:65532
ENTRYPOINT ["node"]
CMD ["bin/skein-hub.js", "--help"]
