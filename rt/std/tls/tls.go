// Package tls has the TLS members of the standard module net. They are apart so
// that other programs do not link crypto/tls.
package tls

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"os"
	"strings"
	"sync/atomic"

	"wo/rt"
	"wo/rt/std/handle"
	"wo/rt/std/net"
	"wo/rt/std/syserr"
)

// A Conn is a TLS connection as a handle holds it.
type Conn struct{ *tls.Conn }

// Lower returns the connection that TLS runs over.
func (c Conn) Lower() handle.Conn { return c.NetConn() }

// Connect is net.connect_tls.
func Connect(t *rt.Task, host string, port int64, at rt.Site) int64 {
	config := &tls.Config{ServerName: host, MinVersion: tls.VersionTLS13, RootCAs: Roots(at)}
	return shakeHands(t, tls.Client(net.Dial(t, host, port, at), config), at)
}

// Roots returns the authorities that a client trusts, or nil for the system's.
func Roots(at rt.Site) *x509.CertPool {
	path := os.Getenv("WO_CA_BUNDLE")
	if path == "" {
		return nil
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(readPEM(path, "WO_CA_BUNDLE", at)) {
		panic(failure("WO_CA_BUNDLE holds no certificate", at))
	}
	return roots
}

// Accept is net.accept_tls.
func Accept(t *rt.Task, l int64, certPath, keyPath string, at rt.Site) int64 {
	t.Depart(at)
	config := ServerConfig(t, certPath, keyPath, at)
	return shakeHands(t, tls.Server(net.AcceptConn(t, l, at), config), at)
}

// Read is net.read_tls.
func Read(t *rt.Task, c, limit int64, at rt.Site) string {
	requireTLS(t, c, at)
	return net.Read(t, c, limit, at)
}

// Write is net.write_tls.
func Write(t *rt.Task, c int64, data string, at rt.Site) {
	requireTLS(t, c, at)
	net.Write(t, c, data, at)
}

func requireTLS(t *rt.Task, c int64, at rt.Site) {
	if _, ok := handle.Get(t, c, at).Conn.(Conn); !ok {
		panic(failure("not a TLS connection", at))
	}
}

// An identity is a server's files, and the configuration made of them.
type identity struct {
	cert, key []byte
	config    *tls.Config
}

// ServerConfig returns the configuration for serving with the given PEM files.
// It is shared: clone it to change it. The files are read each time, so that a
// renewed certificate takes effect, but parsed only when they differ.
func ServerConfig(t *rt.Task, certPath, keyPath string, at rt.Site) *tls.Config {
	cert, key := readPEM(certPath, "the certificate", at), readPEM(keyPath, "the key", at)
	latest := rt.State[atomic.Pointer[identity]](t.Process)
	if id := latest.Load(); id != nil && bytes.Equal(id.cert, cert) && bytes.Equal(id.key, key) {
		return id.config
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		panic(failure(err.Error(), at))
	}
	config := &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS13}
	latest.Store(&identity{cert, key, config})
	return config
}

func readPEM(path, what string, at rt.Site) []byte {
	pem, err := os.ReadFile(path)
	if err != nil {
		panic(failure("cannot read "+what+": "+syserr.Message(err), at))
	}
	return bytes.TrimPrefix(pem, []byte("\uFEFF"))
}

func shakeHands(t *rt.Task, conn *tls.Conn, at rt.Site) int64 {
	var err error
	ms := int64(rt.HandshakeMillis.Value())
	ctx, cancel := context.WithTimeout(t.Context(), rt.Millis(ms))
	defer cancel()
	t.Wait(func() {
		if err = conn.HandshakeContext(ctx); err != nil {
			conn.Close()
		}
	})
	switch {
	case errors.Is(err, context.Canceled):
		panic(rt.ErrCutOff)
	case errors.Is(err, context.DeadlineExceeded):
		panic(failure("handshake timed out after "+rt.IntToText(ms)+" ms", at))
	case err != nil:
		panic(failure("handshake failed: "+strings.TrimPrefix(syserr.Message(err), "tls: "), at))
	}
	return handle.Add(t, Conn{conn})
}

func failure(msg string, at rt.Site) *rt.Trap {
	return syserr.Trap("tls: "+strings.TrimPrefix(msg, "tls: "), at)
}
