package rt

// Opt is an optional value of a type that has no nil of its own in Go. Val is
// zero unless OK, so == compares two of them as the language does.
type Opt[T any] struct {
	Val T
	OK  bool
}

// Some makes v optional.
func Some[T any](v T) Opt[T] { return Opt[T]{v, true} }

// Maybe makes an optional of Go's comma-ok pair, whose v is zero unless ok.
func Maybe[T any](v T, ok bool) Opt[T] { return Opt[T]{v, ok} }

// Or is `o ?? fallback`.
func (o Opt[T]) Or(fallback T) T {
	if o.OK {
		return o.Val
	}
	return fallback
}

// Or is [Opt.Or] for a type that has a nil.
func Or[T comparable](v, fallback T) T {
	var none T
	if v == none {
		return fallback
	}
	return v
}

// Must unwraps o.
func (o Opt[T]) Must(at Site) T {
	if !o.OK {
		panic(NullReceiver(at))
	}
	return o.Val
}

// Must unwraps an optional object, container, interface value or address.
func Must[T comparable](v T, at Site) T {
	var none T
	if v == none {
		panic(NullReceiver(at))
	}
	return v
}

// NullReceiver returns the trap for nil where a value is needed.
func NullReceiver(at Site) *Trap { return &Trap{Code: Bounds, Msg: "null receiver", At: at} }
