package crypto

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"wo/rt"
	"wo/rt/rttest"
)

func TestPublishedDigests(t *testing.T) {
	assert.Equal(t, "a9993e364706816aba3e25717850c26c9cd0d89d", rt.HexEncode(SHA1("abc")))
	assert.Equal(t, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad", rt.HexEncode(SHA256("abc")))
	assert.Equal(t, "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843",
		rt.HexEncode(HMACSHA256("Jefe", "what do ya want for nothing?")))
}

func TestRandomBytes(t *testing.T) {
	assert.Len(t, RandomBytes(33, rttest.At), 33)
	assert.NotEqual(t, RandomBytes(16, rttest.At), RandomBytes(16, rttest.At))
	rttest.Traps(t, rt.Bounds, "negative length", func() { RandomBytes(-1, rttest.At) })
	rttest.Traps(t, rt.OOM, "out of memory", func() { RandomBytes(1<<50, rttest.At) })
}
