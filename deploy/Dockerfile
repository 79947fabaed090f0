# From the top of a clone:
#   docker build -f deploy/Dockerfile --target waypost -t waypost .
#   docker build -f deploy/Dockerfile --target waypost-redirect -t waypost-redirect .

FROM --platform=$BUILDPLATFORM node:22-slim AS web
WORKDIR /src
COPY web/package.json web/package-lock.json web/
RUN npm --prefix web ci --ignore-scripts
COPY graph graph
COPY docs docs
COPY web web
RUN npm --prefix web run build

FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY . .
COPY --from=web /src/web/dist/app web/dist/app
ARG TARGETOS TARGETARCH VERSION
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
    -ldflags="-s -w -X waypost/internal/core/admin.release=$VERSION" -o /out/ ./cmd/waypost ./cmd/waypost-redirect
RUN mkdir -p /state/clicks /state/geoip /state/backups

FROM gcr.io/distroless/static-debian12:nonroot AS waypost-redirect
# A new volume takes its owner from the folder that it covers.
COPY --from=build --chown=65532:65532 /state /var/lib/waypost
USER 65532:65532
COPY --from=build /out/waypost-redirect /usr/local/bin/
ENV WAYPOST_REDIRECT_ADDR=:8081
EXPOSE 8081
ENTRYPOINT ["waypost-redirect"]

# serve takes backups with pg_dump, which must be no older than the server. This one is Postgres 17's.
FROM debian:trixie-slim AS waypost
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates postgresql-client \
    && rm -rf /var/lib/apt/lists/* && useradd --uid 65532 --user-group --no-create-home waypost
COPY --from=build --chown=65532:65532 /state /var/lib/waypost
USER 65532:65532
COPY --from=build /out/waypost /usr/local/bin/
ENV WAYPOST_API_ADDR=:8080
EXPOSE 8080
ENTRYPOINT ["waypost"]
CMD ["serve"]
