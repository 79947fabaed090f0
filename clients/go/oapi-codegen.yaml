package: client
output: generated.go
generate:
  models: true
  client: true
output-options:
  nullable-type: true
  name-normalizer: ToCamelCaseWithInitialisms
  client-type-name: Transport
