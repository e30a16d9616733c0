// Package cipher has the builtins for authenticated encryption.
package cipher

import (
	"crypto/aes"
	"crypto/cipher"

	"golang.org/x/crypto/chacha20poly1305"

	"wo/rt"
	"wo/rt/std/syserr"
)

const nonceSize = 12

// AESGCMSeal is aes_gcm_seal.
func AESGCMSeal(key, nonce, aad, plain string, at rt.Site) string {
	return seal(aesGCM(key, nonce, at), nonce, aad, plain)
}

// AESGCMOpen is aes_gcm_open.
func AESGCMOpen(key, nonce, aad, sealed string, at rt.Site) rt.Opt[string] {
	return open(aesGCM(key, nonce, at), nonce, aad, sealed)
}

// ChaChaSeal is chacha20poly1305_seal.
func ChaChaSeal(key, nonce, aad, plain string, at rt.Site) string {
	return seal(chaCha(key, nonce, at), nonce, aad, plain)
}

// ChaChaOpen is chacha20poly1305_open.
func ChaChaOpen(key, nonce, aad, sealed string, at rt.Site) rt.Opt[string] {
	return open(chaCha(key, nonce, at), nonce, aad, sealed)
}

func aesGCM(key, nonce string, at rt.Site) cipher.AEAD {
	if len(key) != 16 && len(key) != 32 || len(nonce) != nonceSize {
		panic(&rt.Trap{Code: rt.Bounds, Msg: "aes_gcm: key must be 16 or 32 bytes, nonce 12", At: at})
	}
	block, err := aes.NewCipher(rt.View(key))
	syserr.Check(err, at)
	aead, err := cipher.NewGCM(block)
	syserr.Check(err, at)
	return aead
}

func chaCha(key, nonce string, at rt.Site) cipher.AEAD {
	if len(key) != chacha20poly1305.KeySize || len(nonce) != nonceSize {
		panic(&rt.Trap{Code: rt.Bounds, Msg: "chacha20poly1305: key must be 32 bytes, nonce 12", At: at})
	}
	aead, err := chacha20poly1305.New(rt.View(key))
	syserr.Check(err, at)
	return aead
}

func seal(aead cipher.AEAD, nonce, aad, plain string) string {
	return rt.Freeze(aead.Seal(nil, rt.View(nonce), rt.View(plain), rt.View(aad)))
}

func open(aead cipher.AEAD, nonce, aad, sealed string) rt.Opt[string] {
	plain, err := aead.Open(nil, rt.View(nonce), rt.View(sealed), rt.View(aad))
	return rt.Maybe(rt.Freeze(plain), err == nil)
}
