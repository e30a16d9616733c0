package jwt

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"hash"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"wo/rt"
	"wo/rt/rttest"
)

const (
	at    = rttest.At
	key   = "0123456789abcdef0123456789abcdef"
	valid = `{"exp":9999999999,"aud":"api","id":9007199254740993}`
)

// made builds a token as RFC 7515 describes, without the library.
func made(alg string, digest func() hash.Hash, claims string) string {
	encode := func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) }
	signed := encode(`{"alg":"`+alg+`","typ":"JWT"}`) + "." + encode(claims)
	mac := hmac.New(digest, []byte(key))
	mac.Write([]byte(signed))
	return signed + "." + encode(string(mac.Sum(nil)))
}

func TestVerify(t *testing.T) {
	token := Sign(valid, key, at)
	assert.Equal(t, made("HS256", sha256.New, valid), token)
	assert.Equal(t, rt.Some(valid), Verify(token, key, "api", at))
	assert.Zero(t, Verify(token, key, "", at))
	assert.Zero(t, Verify(token, key+"x", "api", at))

	unsigned := made("none", sha256.New, valid)
	for _, refused := range []string{
		"", "..", token + "=", token[:len(token)-1], unsigned[:strings.LastIndex(unsigned, ".")+1],
		made("HS512", sha512.New, valid), made("RS256", sha256.New, valid),
		made("HS256", sha256.New, `null`),
		made("HS256", sha256.New, `{"aud":"api"}`),
		made("HS256", sha256.New, `{"aud":"api","exp":1}`),
		made("HS256", sha256.New, `{"aud":"api","exp":9999999999,"nbf":9999999998}`),
		made("HS256", sha256.New, `{"aud":["web"],"exp":9999999999}`),
		made("HS256", sha256.New, `{"exp":9999999999}`),
	} {
		assert.Zero(t, Verify(refused, key, "api", at), refused)
	}
}

func TestMisuse(t *testing.T) {
	rttest.Traps(t, rt.Bounds, "jwt: the key has 6 bytes, and needs 32", func() { Sign(valid, "secret", at) })
	rttest.Traps(t, rt.Bounds, "jwt: the key has 0 bytes, and needs 32", func() { Verify("", "", "", at) })
	rttest.Traps(t, rt.Bounds, "jwt: the claims need `exp`, the time of expiry in seconds", func() { Sign("{}", key, at) })
}
