package graph_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"waypost/graph/generated"
	"waypost/internal/core/access"
	"waypost/internal/testkit/apptest"
)

// rank orders callers: each may do what those before it may, within its own tenant.
type rank int

const (
	anyone rank = iota
	person      // signed in, but in no tenant
	viewer
	member
	admin
	owner
	analyst
	operator
)

// operation is one field's call and the least caller that may make it. In the call, $link and the
// like stand for the IDs of one tenant's things.
type operation struct {
	least rank
	call  string
}

func (o operation) document(field string, things map[string]string) string {
	call := o.call
	for name, id := range things {
		call = strings.ReplaceAll(call, name, `"`+id+`"`)
	}
	if strings.HasPrefix(field, "Mutation.") && !strings.Contains(call, "{ ") {
		call += "{ userErrors { code message } }"
	}
	switch parent, name, _ := strings.Cut(field, "."); parent {
	case "Mutation":
		return "mutation { " + name + call + " }"
	case "Tenant":
		return "{ tenant { " + name + call + " } }"
	default:
		return "{ " + name + call + " }"
	}
}

func TestEveryOperationIsCovered(t *testing.T) {
	schema := generated.NewExecutableSchema(generated.Config{}).Schema()
	var fields []string
	for _, parent := range []string{"Query", "Mutation", "Tenant"} {
		for _, field := range schema.Types[parent].Fields {
			if !strings.HasPrefix(field.Name, "__") &&
				(parent != "Tenant" || !schema.Types[field.Type.Name()].IsLeafType()) {
				fields = append(fields, parent+"."+field.Name)
			}
		}
	}
	require.ElementsMatch(t, fields, slices.Collect(maps.Keys(operations)))
}

func TestEveryFieldIsDescribed(t *testing.T) {
	for _, definition := range generated.NewExecutableSchema(generated.Config{}).Schema().Types {
		for _, field := range definition.Fields {
			if !definition.BuiltIn && !strings.HasPrefix(field.Name, "__") {
				require.NotEmpty(t, field.Description, "%s.%s", definition.Name, field.Name)
			}
		}
	}
}

func TestLesserCallersAreRefused(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	victim, things := a.furnishedTenant()
	tokens := map[rank]string{
		anyone: "", person: a.SignUp().AccessToken, owner: victim.AccessToken,
		analyst: a.Staff(access.Analyst).AccessToken,
		viewer:  a.Invite(victim, access.Viewer).AccessToken, member: a.Invite(victim, access.Member).AccessToken,
		admin: a.Invite(victim, access.Admin).AccessToken,
	}
	tokens[operator] = a.Staff(access.Operator).AccessToken
	before := a.snapshot(victim)
	for field, op := range operations {
		for caller, token := range tokens {
			// A platform role gives no place in a tenant.
			outsider := caller >= analyst && op.least >= viewer && op.least <= owner
			if caller >= op.least && !outsider {
				continue
			}
			reply := a.try(token, op.document(field, things), nil, "Waypost-Tenant", things["$tenant"])
			if caller == operator && slices.Contains(forSharedDomains, field) {
				require.NotContains(t, reply.Raw, things["$domain"], field)
				require.NotEqual(t, "INTERNAL", errorCode(reply), field)
				continue
			}
			want := map[bool]string{true: "UNAUTHENTICATED", false: "FORBIDDEN"}[caller == anyone]
			require.Equal(t, want, errorCode(reply), "%s as rank %d: %s", field, caller, reply.Raw)
		}
	}
	require.Equal(t, before, a.snapshot(victim))
}

func TestTheLeastCallerIsAdmitted(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	for field, op := range operations {
		caller, things := a.furnishedTenant()
		switch op.least {
		case anyone:
			caller.AccessToken = ""
		case viewer, member, admin:
			caller = a.Invite(caller, map[rank]access.Role{
				viewer: access.Viewer, member: access.Member, admin: access.Admin,
			}[op.least])
		case analyst, operator:
			caller = a.Staff(map[rank]access.PlatformRole{analyst: access.Analyst, operator: access.Operator}[op.least])
		case person, owner:
		}
		reply := a.try(caller.AccessToken, op.document(field, things), nil)
		require.Empty(t, errorCode(reply), "%s: %s", field, reply.Raw)
		require.NotContains(t, reply.Raw, "NOT_FOUND", field)
	}
}

func TestAnotherTenantsIDsBehaveLikeUnknownOnes(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	victim, things := a.furnishedTenant()
	unknown := map[string]string{}
	for name, id := range things {
		unknown[name] = id[:len(id)-8] + "00000000"
	}
	before := a.snapshot(victim)
	for _, token := range []string{a.SignUp().AccessToken, a.Tenant(100).Key} {
		for field, op := range operations {
			if strings.Contains(op.call, "$") {
				require.Equal(t, a.try(token, op.document(field, unknown), nil).Raw,
					a.try(token, op.document(field, things), nil).Raw, field)
			}
		}
		var lists []gjson.Result
		for field, op := range operations {
			if !strings.HasPrefix(field, "Mutation.") {
				lists = append(lists, a.try(token, op.document(field, unknown), nil))
			}
		}
		for _, id := range things {
			require.False(t, slices.ContainsFunc(lists, func(reply gjson.Result) bool {
				return strings.Contains(reply.Raw, id)
			}), id)
		}
	}
	require.Equal(t, before, a.snapshot(victim))
}

// snapshot digests every row that the tenant has.
func (a *api) snapshot(of apptest.Person) (digests map[string]int64) {
	digests = map[string]int64{"tenants": a.Count(`SELECT hashtext(t::text) FROM tenants t WHERE id = $1`, of.TenantID)}
	var tables []string
	require.NoError(a.t, a.Store.Unscoped.QueryRow(a.t.Context(), `
		SELECT array_agg(table_name::text) FROM information_schema.columns
		WHERE table_schema = 'public' AND column_name = 'tenant_id'
			AND table_name IN (SELECT tablename FROM pg_tables WHERE tablename <> 'refusals')`).Scan(&tables))
	for _, table := range tables {
		digests[table] = a.Count(`SELECT coalesce(sum(hashtext(t::text)), 0) FROM `+table+` t WHERE tenant_id = $1`,
			of.TenantID)
	}
	return digests
}
