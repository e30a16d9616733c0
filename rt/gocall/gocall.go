// Package gocall is what both back ends need around a call into a Go package:
// errors and panics become traps, and values are converted with their checks.
package gocall

import (
	"fmt"
	"reflect"

	"wo/rt"
)

// Guard, when deferred, turns a panic of the Go code that follows into a trap.
func Guard(at rt.Site) {
	if recovered := recover(); recovered != nil {
		panic(translate(recovered, at))
	}
}

// translate lets the runtime's own unwinding pass.
func translate(recovered any, at rt.Site) any {
	if _, isTrap := recovered.(*rt.Trap); isTrap || recovered == rt.ErrCutOff {
		return recovered
	}
	return &rt.Trap{Code: rt.Go, Msg: fmt.Sprint(recovered), At: at}
}

// Check traps if a Go function has returned an error.
func Check(err error, at rt.Site) {
	if err != nil {
		panic(trapFor(err, at))
	}
}

// trapFor lets the trap of a function that Go called come back as it was.
func trapFor(err error, at rt.Site) *rt.Trap {
	if trap, isOurs := err.(*rt.Trap); isOurs {
		return new(*trap) // Go may keep it
	}
	return &rt.Trap{Code: rt.Go, Msg: err.Error(), At: at}
}

// Confined returns the trap for a Go value that is found inside an interface
// value on its way to a table, an actor or JSON.
func Confined(goType string, at rt.Site) *rt.Trap {
	return &rt.Trap{Code: rt.Go, Msg: "a value of the Go type " + goType + " cannot be stored, sent or encoded", At: at}
}

// Across runs the copy for another actor of a value that may hide a Go value. A
// copy does not know its site, so that is given to its trap here.
func Across[T any](v T, duplicate func(T) T, at rt.Site) T {
	if trap := rt.Intercept(func() { v = duplicate(v) }); trap != nil {
		trap.At = at
		panic(trap)
	}
	return v
}

// Equal is Go's == on two interface values, but false where that would panic.
func Equal(a, b any) bool {
	return (a == nil || reflect.ValueOf(a).Comparable()) && a == b
}

// EqualContents is [Equal] on what two pointers of one type lead to.
func EqualContents(a, b any) bool {
	x, y := reflect.Indirect(reflect.ValueOf(a)), reflect.Indirect(reflect.ValueOf(b))
	return a == b || x.IsValid() && y.IsValid() && Equal(x.Interface(), y.Interface())
}
