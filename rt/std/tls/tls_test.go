package tls

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	stdnet "net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/rttest"
	"wo/rt/std/net"
)

const (
	at       = rttest.At
	loopback = "127.0.0.1"
)

// writeIdentity saves a self-signed certificate as name.crt and name.key.
func writeIdentity(t *testing.T, name, ip string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []stdnet.IP{stdnet.ParseIP(ip)}}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	keyBytes, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(name+".crt", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600))
	require.NoError(t, os.WriteFile(name+".key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyBytes}), 0o600))
}

func TestTLS(t *testing.T) {
	t.Chdir(t.TempDir())
	writeIdentity(t, "right", loopback)
	writeIdentity(t, "misnamed", "127.0.0.2")
	task := rttest.NewTask(t)
	l := net.Listen(task, loopback, 0, at)
	port := int64(net.Listener(task, l, at).Addr().(*stdnet.TCPAddr).Port)

	connect := func(identity, trusted string) (client, server int64, traps [2]*rt.Trap) {
		t.Setenv("WO_CA_BUNDLE", trusted+".crt")
		accepted := make(chan *rt.Trap)
		go func() {
			accepted <- rt.Catch(func() { server = Accept(task.Process.NewTask(), l, identity+".crt", identity+".key", at) })
		}()
		traps[0] = rt.Catch(func() { client = Connect(task, loopback, port, at) })
		traps[1] = <-accepted
		return client, server, traps
	}
	for identity, trusted := range map[string]string{"right": "misnamed", "misnamed": "misnamed"} {
		_, _, traps := connect(identity, trusted)
		for _, trap := range traps {
			require.NotNil(t, trap, identity)
			assert.True(t, trap.Code == rt.IO && strings.HasPrefix(trap.Msg, "tls: "), trap.Msg)
		}
	}

	client, server, traps := connect("right", "right")
	require.Zero(t, traps)
	assert.Zero(t, net.ReadWithin(task, client, 1, 1, at))
	Write(task, server, "secret", at)
	assert.Equal(t, "sec", Read(task, client, 3, at))
	assert.Equal(t, loopback+":"+rt.IntToText(port), net.Peer(task, client))

	plain := net.Connect(task, loopback, port, at)
	rttest.Traps(t, rt.IO, "tls: not a TLS connection", func() { Read(task, plain, 1, at) })
	t.Setenv("WO_TLS_HANDSHAKE_MS", "5")
	rttest.Traps(t, rt.IO, "tls: handshake timed out after 5 ms", func() { Accept(task, l, "right.crt", "right.key", at) })
	rttest.Traps(t, rt.IO, "tls: private key does not match public key", func() { Accept(task, l, "right.crt", "misnamed.key", at) })

	task.Process.RequestStop()
	assert.Equal(t, "ret", Read(task, client, 9, at), "decrypted input is still read")
	rttest.CutsOff(t, func() { Read(task, client, 1, at) })
}
