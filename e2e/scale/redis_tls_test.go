//go:build scale

package scale

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
	"waypost/internal/testkit/tlstest"
)

// withTLS returns a server's settings for a second port, which has the certificate.
func withTLS(t *testing.T, certificate tls.Certificate) (port int, config string) {
	t.Helper()
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	require.NoError(t, err)
	port, file := unusedPort(t), filepath.Join(t.TempDir(), "server.pem")
	require.NoError(t, os.WriteFile(file, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))
	return port, fmt.Sprintf("tls-port %d\ntls-cert-file %s\ntls-key-file %[2]s\ntls-auth-clients no\n", port, file)
}

// requireBothPlanesConnect has the management plane write, and a node read it.
func requireBothPlanesConnect(t *testing.T, scheme, place string) {
	t.Helper()
	client, err := projection.Connect(scheme + "://default:admin@" + place)
	require.NoError(t, err)
	defer func() { _ = client.Close() }()
	reader, err := projection.NewReader(scheme + "://redirect:reads@" + place)
	require.NoError(t, err)
	defer func() { _ = reader.Close() }()
	awaitRedis(t, func(c *assert.CollectT) {
		require.NoError(c, projection.NewWriter(client).SetSharing(t.Context(), true))
		allowed, err := reader.Sharing(t.Context())
		require.NoError(c, err)
		require.True(c, allowed)
	})
}

func TestRedisOverTLS(t *testing.T) {
	t.Parallel()
	port, config := withTLS(t, tlstest.Trusted("127.0.0.1"))
	startRedisData(t, config)
	requireBothPlanesConnect(t, "rediss", fmt.Sprintf("127.0.0.1:%d/3", port))

	// The sentinel's certificate and the primary's have no name in common.
	sentinelPort, config := withTLS(t, tlstest.Trusted("localhost"))
	startRedisProcess(t, config+fmt.Sprintf("user waypost on >watches %s\nsentinel monitor wp 127.0.0.1 %d 1",
		sentinelACL, port), "--sentinel")
	requireBothPlanesConnect(t, "rediss+sentinel",
		fmt.Sprintf("localhost:%d?master_name=wp&sentinel_username=waypost&sentinel_password=watches", sentinelPort))

	// A hosted cluster announces addresses, and has one certificate for its name.
	port, config = withTLS(t, tlstest.Trusted("localhost"))
	member := startRedisData(t,
		config+fmt.Sprintf("cluster-enabled yes\ncluster-port %d\ncluster-announce-ip 127.0.0.1", unusedPort(t)))
	require.NoError(t, member.Do(t.Context(), "cluster", "addslotsrange", 0, 16383).Err())
	requireBothPlanesConnect(t, "rediss+cluster", fmt.Sprint("localhost:", port))

	for cause, certificate := range tlstest.Bad("127.0.0.1") {
		port, config := withTLS(t, certificate)
		startRedisData(t, config)
		client, err := projection.Connect(fmt.Sprint("rediss://default:admin@127.0.0.1:", port))
		require.NoError(t, err)
		require.ErrorContains(t, client.Ping(t.Context()).Err(), cause)
		require.NoError(t, client.Close())
	}
}
