// Package rt is what running programs call, whether they are generated Go or on
// the VM: traps, text, containers, tasks and actors.
//
// Functions that need the running [Task] take it first. Functions that can trap
// take the [Site] to blame last.
package rt

import (
	"fmt"
	"strconv"
	"strings"
)

// A Site is the place of an operation that can trap, as "file:line function".
// It is text so that generated code can pass a constant, which costs nothing
// until something fails.
type Site string

// NewSite spells a site. function is Class.method for a method.
func NewSite(file string, line int64, function string) Site {
	return Site(fmt.Sprintf("%s:%d %s", file, line, function))
}

// parts finds the first line number, since both names may hold spaces and colons.
func (s Site) parts() (file string, line int64, function string) {
	for i := range len(s) {
		if s[i] != ':' {
			continue
		}
		number, function, found := strings.Cut(string(s[i+1:]), " ")
		if line, err := strconv.Atoi(number); found && err == nil {
			return string(s[:i]), int64(line), function
		}
	}
	return "", 0, string(s)
}

// withoutClass leaves alone a name of several words, such as a migration's.
func withoutClass(function string) string {
	if class, method, found := strings.Cut(function, "."); found && !strings.Contains(class, " ") {
		return method
	}
	return function
}

// Code is the number of a kind of trap.
type Code int64

// The trap codes.
const (
	Div0 Code = iota + 1
	_         // programs know the codes by number, so a retired one stays free
	Stack
	OOM
	DB
	Bounds
	Key
	Explicit
	IO
	Unique
	FK
	Shift
	ActorFailed
	Go
	Unavailable
)

// A Trap is a failure that a program can catch. It travels as a panic.
type Trap struct {
	Code Code
	Msg  string
	At   Site
	// Field names the column or field at fault, if there is one.
	Field string

	stack stack
}

func (t *Trap) Error() string {
	_, line, function := t.At.parts()
	return fmt.Sprintf("trap %d in %s at line %d: %s", t.Code, function, line, t.Msg)
}

// Error is the record that a catch arm binds.
type Error struct {
	Code, Line         int64
	Method, Msg        string
	Field, File, Stack string
}

// Record returns t as programs see it.
func (t *Trap) Record() *Error {
	e := t.Brief()
	e.Stack = t.Stack()
	return e
}

// Brief is [Trap.Record] for a catch arm that never looks at the stack.
func (t *Trap) Brief() *Error {
	file, line, function := t.At.parts()
	return &Error{Code: int64(t.Code), Line: line, Method: withoutClass(function), Msg: t.Msg, Field: t.Field, File: file}
}

// Failure returns the trap that fail raises.
func Failure(msg string, at Site) *Trap { return &Trap{Code: Explicit, Msg: msg, At: at} }

// BadValue returns the trap for an argument that a standard module cannot work with.
func BadValue(at Site, format string, args ...any) *Trap {
	return &Trap{Code: Bounds, Msg: fmt.Sprintf(format, args...), At: at}
}

// Assert traps with msg unless ok.
func Assert(ok bool, msg string, at Site) {
	if !ok {
		panic(Failure(msg, at))
	}
}

// AsTrap returns the trap that a deferred function has recovered, or nil if
// nothing was in flight. Any other panic goes on: it is a task being cut off,
// or a bug of ours that must stay loud.
func AsTrap(recovered any) *Trap {
	trap, ok := recovered.(*Trap)
	if !ok && recovered != nil {
		panic(recovered)
	}
	return trap
}

// Catch runs body and returns the trap that ended it, if any.
func Catch(body func()) (trap *Trap) {
	defer func() { trap = AsTrap(recover()) }()
	body()
	return nil
}

// Try is [Catch] for a program's try: it returns the record that the catch arm
// binds, without the stack.
func Try(body func()) (caught *Error) {
	defer func() {
		if r := recover(); r != nil {
			caught = AsTrap(r).Brief()
		}
	}()
	body()
	return nil
}

// A Jump is how control left a guarded block.
type Jump uint8

// The jumps. Fallthrough is the block's end, or a trap.
const (
	Fallthrough Jump = iota
	Break
	Continue
	Return
)

// TryJump is [Try] for a body that may jump out.
func TryJump(body func() Jump) (jump Jump, caught *Error) {
	caught = Try(func() { jump = body() })
	return jump, caught
}

// MaxDepth is how deeply calls may nest.
const MaxDepth = 10000

// CheckDepth opens every function that can recurse, because Go's own stack
// overflow cannot be caught.
func CheckDepth(depth int, at Site) {
	if depth > MaxDepth {
		panic(StackOverflow(at))
	}
}

// StackOverflow returns the trap for calls or values that nest too deeply.
func StackOverflow(at Site) *Trap {
	return &Trap{Code: Stack, Msg: "frame stack overflow (10000 frames)", At: at}
}
