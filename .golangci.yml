version: "2"

run:
  tests: true
  build-tags: [scale, record]

linters:
  default: standard
  enable:
    - asasalint
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - godox
    - intrange
    - lll
    - makezero
    - misspell
    - nilnesserr
    - noctx
    - nolintlint
    - reassign
    - revive
    - rowserrcheck
    - testifylint
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      # Where a failed Close can lose data, the code checks it.
      exclude-functions:
        - (io.Closer).Close
        - (io.ReadCloser).Close
        - (net.Conn).Close
        - (net.Listener).Close
        - (*os.File).Close
        - (*database/sql.Rows).Close
        - (*github.com/jackc/pgx/v5.Conn).Close
        - (*github.com/jackc/pgx/v5/pgconn.PgConn).Close
        - (*github.com/redis/go-redis/v9.baseClient).Close
        - (*github.com/redis/go-redis/v9.Client).Close
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    gocognit:
      min-complexity: 30
    lll:
      line-length: 120
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      disable:
        - float-compare # metrics are whole numbers in floats
    thelper:
      tb:
        name: false
  exclusions:
    generated: strict
    paths:
      - node_modules
    rules:
      # These methods implement the interfaces of ent and gqlgen, which document them.
      - path: ^(ent/schema|graph)/
        linters: [revive]
        text: "^exported: exported method"
      # These are the bodies of subtests, and no helpers.
      - linters: [thelper]
        source: '^\s*inBoth(Stores|Apps)\('
      # apiclient's Read and Save close what the generated client returns.
      - path: ^(cmd/waypost|bench)/
        linters: [bodyclose]
        source: 'apiclient\.Read|(api|\.client)\.[A-Z]\w+\(ctx|download\(\)'
      # A struct's tag cannot be broken, and a test's sample is clearest as it is sent.
      - linters: [lll]
        source: '`(json|query|path|header|help|env|cmd|arg|name|default|enum|placeholder):"'
      - linters: [lll]
        path: _test\.go$
        source: '`|^\s*[^\s(]+( [^\s(]+){5}'

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [waypost]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
