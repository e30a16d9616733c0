// Package crypto has the digest builtins and random_bytes.
package crypto

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"

	"wo/rt"
)

// SHA1 is sha1.
func SHA1(b string) string {
	sum := sha1.Sum(rt.View(b))
	return string(sum[:])
}

// SHA256 is sha256.
func SHA256(b string) string {
	sum := sha256.Sum256(rt.View(b))
	return string(sum[:])
}

// HMACSHA256 is hmac_sha256.
func HMACSHA256(key, msg string) string {
	mac := hmac.New(sha256.New, rt.View(key))
	mac.Write(rt.View(msg))
	return rt.Freeze(mac.Sum(nil))
}

// RandomBytes is random_bytes.
func RandomBytes(n int64, at rt.Site) string {
	if n < 0 {
		panic(&rt.Trap{Code: rt.Bounds, Msg: "negative length", At: at})
	}
	rt.CheckAllocation(uint64(n), 1, at)
	b := make([]byte, n)
	rand.Read(b)
	return rt.Freeze(b)
}
