# ARGS passes options on: make run ARGS='--api-port 9000', make test ARGS='-run Alias'.
ARGS ?=

.PHONY: build run test generate check-generated lint bench stores go

build: go
	CGO_ENABLED=0 go build -trimpath -ldflags=-w -o bin/ ./cmd/waypost ./cmd/waypost-redirect

run: stores build
	@exec bin/waypost up $(ARGS)

# The end-to-end tests run the binaries, which Go's test cache does not know about.
test: stores build
	WAYPOST_BIN_DIR='$(CURDIR)/bin' scripts/with.sh curl -- go test -count=1 ./... $(ARGS)

generate: go
	go generate ./ent ./graph

check-generated:
	scripts/check-generated.sh

lint: go
	scripts/with.sh golangci-lint -- golangci-lint run
	scripts/with.sh shellcheck -- shellcheck scripts/*.sh .ci/run

bench: stores build
	WAYPOST_BIN_DIR='$(CURDIR)/bin' scripts/with.sh nginx wrk -- go run ./bench $(ARGS)

stores:
	@scripts/install.sh postgres redis

go:
	@command -v go >/dev/null || { echo 'Waypost is built with Go 1.26 or later: https://go.dev/dl/' >&2; exit 1; }
