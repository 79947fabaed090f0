package graph_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"waypost/internal/testkit/testenv"
)

func TestSampleDestinationsReachTheProjection(t *testing.T) {
	t.Parallel()
	samples, err := os.ReadFile(testenv.SharedInput(t, "destinations.jsonl"))
	require.NoError(t, err)
	a := newAPI(t, "PRICE_PER_LINK=0")
	key := a.Tenant(0).Key
	gjson.ForEachLine(string(samples), func(sample gjson.Result) bool {
		reply := a.do(key,
			`mutation($url: String!) { linkCreate(input: {url: $url}) { link { code } userErrors { code } } }`,
			vars{"url": sample.Get("url").String()})
		require.Equal(t, sample.Get("error").String(), reply.Get("userErrors.0.code").String(), sample.Raw)
		record, err := a.Projected(reply.Get("link.code").String())
		require.NoError(t, err)
		require.Equal(t, sample.Get("location").String(), string(record.Location), sample.Raw)
		return true
	})
}
