package rt

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
)

// BytesOfText is bytes_of_text. Text and Bytes are both Go strings.
func BytesOfText(s string) string { return s }

// TextOfBytes is text_of_bytes.
func TextOfBytes(b string) string { return b }

// BytesLen is bytes_len.
func BytesLen(b string) int64 { return int64(len(b)) }

// BytesAt is bytes_at.
func BytesAt(b string, i int64, at Site) int64 {
	if uint64(i) >= uint64(len(b)) {
		panic(&Trap{Code: Bounds, Msg: "bytes index out of range", At: at})
	}
	return int64(b[i])
}

// BytesEq is bytes_eq.
func BytesEq(a, b string) bool { return a == b }

// BytesConcat is bytes_concat.
func BytesConcat(a, b string) string { return a + b }

// HexEncode is hex_encode.
func HexEncode(b string) string { return Freeze(hex.AppendEncode(nil, View(b))) }

// Base64Encode is base64_encode.
func Base64Encode(b string) string { return Freeze(base64.StdEncoding.AppendEncode(nil, View(b))) }

// Base64Decode is base64_decode.
func Base64Decode(s string) Opt[string] {
	b, err := base64.StdEncoding.DecodeString(s)
	if err != nil || strings.ContainsAny(s, "\r\n") { // Go skips line breaks
		return Opt[string]{}
	}
	return Some(Freeze(b))
}
