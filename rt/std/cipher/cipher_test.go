package cipher

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"wo/rt"
	"wo/rt/rttest"
)

const at = rttest.At

func zeros(n int) string { return strings.Repeat("\x00", n) }

func TestSealAndOpen(t *testing.T) {
	key, nonce := zeros(32), zeros(12)
	for _, c := range []struct {
		seal            func(key, nonce, aad, plain string, at rt.Site) string
		open            func(key, nonce, aad, sealed string, at rt.Site) rt.Opt[string]
		keystream, trap string
	}{
		{AESGCMSeal, AESGCMOpen, "cea7403d4d606b6e", "aes_gcm: key must be 16 or 32 bytes, nonce 12"},
		{ChaChaSeal, ChaChaOpen, "9f07e7be5551387a", "chacha20poly1305: key must be 32 bytes, nonce 12"},
	} {
		sealed := c.seal(key, nonce, "head", zeros(8), at)
		assert.Len(t, sealed, 8+16)
		assert.Equal(t, c.keystream, rt.HexEncode(sealed[:8]))
		assert.Equal(t, rt.Some(zeros(8)), c.open(key, nonce, "head", sealed, at))
		assert.Equal(t, rt.Some(""), c.open(key, nonce, "", c.seal(key, nonce, "", "", at), at))
		assert.Zero(t, c.open(key, nonce, "other", sealed, at))
		assert.Zero(t, c.open(key, nonce, "head", sealed[:15], at))
		rttest.Traps(t, rt.Bounds, c.trap, func() { c.seal(zeros(24), nonce, "", "", at) })
		rttest.Traps(t, rt.Bounds, c.trap, func() { c.open(key, zeros(8), "", "", at) })
	}
}
