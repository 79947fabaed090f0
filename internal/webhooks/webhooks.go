// Package webhooks owns telling tenants' servers what has happened: their endpoints, the queue of
// deliveries, and its log. The package that makes a change says what its event holds, and calls Emit.
package webhooks
