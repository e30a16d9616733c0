package json

import "wo/rt"

// EncodePayload is [Encode] for a document that only we will read, and that must give
// back what went in. Texts keep their bytes, and a number that JSON lacks is a trap.
func EncodePayload[T any](t *rt.Task, v T, encode func(*Encoder, T), at rt.Site) string {
	return Encode(t, v, func(e *Encoder, v T) {
		e.isExact = true
		encode(e, v)
	}, at)
}
