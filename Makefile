# ARGS passes options on: make run ARGS='--api-port 9000', make test-go ARGS='-run Alias'.
ARGS ?=
# make test-go PACKAGES=./internal/links/...
PACKAGES ?= ./...
# Test binaries are kept here, about 2 GB of them, since linking them is a third of the work. Empty keeps none.
TEST_BINARIES ?= .tools/tests
# Options for the browser tests: make test-web WEB_ARGS='--grep invitation'.
WEB_ARGS ?=

# The compiler and the linker are quicker when they collect garbage less often.
GO = GOGC=400 go
NPM = scripts/with.sh node -- npm --prefix web
WEB_PACKAGES = web/node_modules/.package-lock.json
TEST_PACKAGES = web/tests/node_modules/.package-lock.json
CLIENT_NPM = scripts/with.sh node -- npm --prefix clients/typescript
CLIENT_PACKAGES = clients/typescript/node_modules/.package-lock.json
WEB_APP = web/dist/app/index.html
# Folders are listed too, so that removing a file counts as a change.
WEB_SOURCES = $(shell find web/src docs) $(wildcard web/*.html) web/vite.config.ts web/package-lock.json

.PHONY: build dist clients run test test-go test-web pictures test-scale test-valkey fuzz generate check-generated lint bench soak clickhouse chdb stores go

build: go $(WEB_APP)
	CGO_ENABLED=0 $(GO) build -trimpath -ldflags=-w -o bin/ ./cmd/waypost ./cmd/waypost-redirect

# make dist VERSION=1.2.3 TARGETS=linux/amd64
VERSION ?= $(patsubst v%,%,$(shell git describe --tags --always --dirty 2>/dev/null || echo development))
TARGETS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
DIST ?= dist

dist: go $(WEB_APP)
	scripts/dist.sh '$(DIST)' '$(VERSION)' $(TARGETS)

$(WEB_APP): $(WEB_SOURCES)
	@$(MAKE) --silent $(WEB_PACKAGES)
	$(NPM) run --silent build

$(WEB_PACKAGES): web/package-lock.json
	$(NPM) ci --ignore-scripts

$(TEST_PACKAGES): web/tests/package-lock.json
	$(NPM)/tests ci --ignore-scripts

$(CLIENT_PACKAGES): clients/typescript/package-lock.json
	$(CLIENT_NPM) ci --ignore-scripts

# Packs the TypeScript and Go clients of the REST API.
clients: $(CLIENT_PACKAGES)
	mkdir -p '$(DIST)'
	$(CLIENT_NPM) run --silent build
	$(CLIENT_NPM) pack --silent --pack-destination '$(DIST)' ./clients/typescript
	tar -czf '$(DIST)/waypost-client-go.tar.gz' -C clients go

run: stores build
	@exec bin/waypost up $(ARGS)

test: test-go test-web

# The end-to-end tests run the binaries, which Go's test cache does not know about.
# The flags are the build's, so that nothing is compiled twice. `make lint` does the vetting.
# In WAYPOST_TEST_DIR the packages share one migrated Postgres cluster, of which each runs a copy.
test-go: stores chdb build
	shared=$$(mktemp -d) && trap 'rm -rf "$$shared"' EXIT && \
	WAYPOST_TEST_DIR=$$shared WAYPOST_BIN_DIR='$(CURDIR)/bin' CGO_ENABLED=$(if $(findstring -race,$(ARGS)),1,0) \
	scripts/with.sh curl pebble nginx pdftoppm -- env $(GO) test -exec 'env -u GOGC' -trimpath -vet=off -count=1 \
	$(if $(TEST_BINARIES),-ldflags='-s -w' -o $(TEST_BINARIES)/) \
	$$(go list -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' $(PACKAGES)) $(ARGS)

test-web: stores build $(TEST_PACKAGES) $(CLIENT_PACKAGES)
	WAYPOST_BIN_DIR='$(CURDIR)/bin' scripts/with.sh chromium mailpit openssl -- $(NPM)/tests test -- $(WEB_ARGS)

# Draws docs/images again.
pictures:
	PICTURES=1 $(MAKE) test-web

SCALE_TOOLS = curl redis pgbouncer promtool
SCALE_TOOLS += postgres caddy pebble helm docker-compose $(if $(filter Linux,$(shell uname -s)),systemd-analyze)

test-scale: stores build test-valkey
	WAYPOST_BIN_DIR='$(CURDIR)/bin' CGO_ENABLED=0 scripts/with.sh $(SCALE_TOOLS) -- go test -trimpath -vet=off -count=1 -timeout 30m -tags scale ./e2e/scale $(ARGS)

# The packages that speak to Redis, with Valkey first on the path under Redis's name.
test-valkey:
	alias=$$(mktemp -d) && trap 'rm -rf "$$alias"' EXIT && valkey=$$(scripts/install.sh --path valkey) && \
	ln -s "$$valkey" "$$alias/redis-server" && PATH="$$alias:$$PATH" $(MAKE) test-go ARGS= \
	PACKAGES='./internal/platform/publisher ./internal/platform/ratelimit ./redirect ./cmd/waypost/doctor'

# make fuzz FUZZ_TIME=10m FUZZ_WORKERS=4 ARGS=internal/edge/clicklog
fuzz: go
	scripts/fuzz.sh $(ARGS)

generate: go $(WEB_PACKAGES) $(CLIENT_PACKAGES)
	go generate ./ent ./graph
	CGO_ENABLED=0 go run -trimpath ./scripts/openapi > clients/openapi.json
	go generate -C clients/go
	$(CLIENT_NPM) run --silent generate
	$(NPM) run --silent generate

check-generated:
	scripts/check-generated.sh

# The linter's cache holds absolute paths, so one shared with another checkout gives wrong results.
lint: go $(WEB_PACKAGES) $(TEST_PACKAGES) $(CLIENT_PACKAGES)
	GOLANGCI_LINT_CACHE='$(CURDIR)/.tools/lint-cache' scripts/with.sh golangci-lint -- golangci-lint run
	cd scripts/chdb && GOLANGCI_LINT_CACHE='$(CURDIR)/.tools/lint-cache' ../with.sh golangci-lint -- golangci-lint run
	cd clients/go && GOLANGCI_LINT_CACHE='$(CURDIR)/.tools/lint-cache' ../../scripts/with.sh golangci-lint -- golangci-lint run
	scripts/with.sh shellcheck -- shellcheck scripts/*.sh deploy/*/*.sh .ci/run
	$(NPM) run --silent lint
	$(CLIENT_NPM) run --silent lint

bench: stores chdb build
	WAYPOST_BIN_DIR='$(CURDIR)/bin' scripts/with.sh nginx wrk -- go run ./bench $(ARGS)

soak: stores build
	WAYPOST_BIN_DIR='$(CURDIR)/bin' CGO_ENABLED=0 go run -trimpath ./e2e/soak $(ARGS)

# Stays in the foreground, and prints a URL for WAYPOST_CLICKHOUSE_URL: make clickhouse ARGS='-data DIR -port 8123'.
clickhouse: chdb
	@if [ -n "$$WAYPOST_TEST_CLICKHOUSE_URL" ]; then echo "$$WAYPOST_TEST_CLICKHOUSE_URL" && exec tail -f /dev/null; \
	else exec .tools/chdb/chdb $(ARGS); fi

chdb: go
	@[ -n "$$WAYPOST_TEST_CLICKHOUSE_URL" ] || scripts/chdb.sh

stores:
	@scripts/install.sh postgres redis

go:
	@command -v go >/dev/null || { echo 'Waypost is built with Go 1.26 or later: https://go.dev/dl/' >&2; exit 1; }
