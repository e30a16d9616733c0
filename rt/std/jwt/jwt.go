// Package jwt is the standard module jwt. It knows one algorithm, HS256, so a
// token has no say in how it is checked.
package jwt

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"wo/rt"
)

// minKeyBytes is what RFC 7518 asks of a key for HS256.
const minKeyBytes = 32

var (
	method = jwt.SigningMethodHS256
	parser = jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithExpirationRequired(), jwt.WithStrictDecoding(),
		jwt.WithTimeFunc(func() time.Time { return time.UnixMilli(rt.Now()) }))
)

// claims keeps the JSON as it was written, beside the members that are checked.
type claims struct {
	jwt.RegisteredClaims
	text string
}

func (c *claims) MarshalJSON() ([]byte, error) { return []byte(c.text), nil }

func (c *claims) UnmarshalJSON(text []byte) error {
	c.text = string(text)
	return json.Unmarshal(text, &c.RegisteredClaims)
}

// Sign is jwt.sign.
func Sign(text, key string, at rt.Site) string {
	checkKey(key, at)
	var c claims
	if err := json.Unmarshal([]byte(text), &c); err != nil {
		panic(trap(at, "these are not the claims of a token: %v", err))
	}
	if c.ExpiresAt == nil {
		panic(trap(at, "the claims need `exp`, the time of expiry in seconds"))
	}
	token, err := jwt.NewWithClaims(method, &c).SignedString([]byte(key))
	if err != nil {
		panic(trap(at, "%v", err))
	}
	return token
}

// Verify is jwt.verify.
func Verify(token, key, audience string, at rt.Site) rt.Opt[string] {
	checkKey(key, at)
	var c jwt.RegisteredClaims
	_, err := parser.ParseWithClaims(token, &c, func(*jwt.Token) (any, error) { return []byte(key), nil })
	isForUs := slices.Contains(c.Audience, audience) || audience == "" && len(c.Audience) == 0
	if err != nil || !isForUs {
		return rt.Opt[string]{}
	}
	text, err := parser.DecodeSegment(strings.Split(token, ".")[1])
	return rt.Opt[string]{Val: strings.TrimSpace(rt.Freeze(text)), OK: err == nil}
}

func checkKey(key string, at rt.Site) {
	if len(key) < minKeyBytes {
		panic(trap(at, "the key has %d bytes, and needs %d", len(key), minKeyBytes))
	}
}

func trap(at rt.Site, format string, args ...any) *rt.Trap {
	return &rt.Trap{Code: rt.Bounds, Msg: "jwt: " + fmt.Sprintf(format, args...), At: at}
}
