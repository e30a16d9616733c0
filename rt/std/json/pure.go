package json

import "wo/rt"

// These are for generated code that has no task, and so no type whose rows,
// defaults or checks would need one.

// EncodePure is [Encode] without a task.
func EncodePure[T any](v T, encode func(*Encoder, T), at rt.Site) string {
	return Encode(nil, v, encode, at)
}

// DecodePure is [Decode] without a task.
func DecodePure[T any](text string, read Reader[T], at rt.Site) rt.Opt[T] {
	return Decode(nil, text, read, at)
}

// InputPure is [Input] without a task.
func InputPure[T any](source Source, text string, read Reader[T], at rt.Site) (rt.Opt[T], *rt.List[*rt.Problem]) {
	return Input(nil, source, text, read, at)
}
