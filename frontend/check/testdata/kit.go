package kit

import "context"

const Vast = 1 << 64

var (
	Count int
	Names []string
	Hook  func()

	Failure error
)

type (
	Reader     interface{ Read() string }
	File       struct{ Size, secret int }
	Box[T any] struct{ V T }
	Callback   func()
	Level      int
	option     func()
	private    struct{ Depth int }
	Outer      struct {
		*private
		File
		Done chan bool
		Hook func()
	}
)

func (f *File) Close() error { return nil }

func (l Level) String() string { return "" }
func (l *Level) Raise()        {}

func Add(a, b int) int                      { return a + b }
func Fetch(ctx context.Context, url string) {}
func Print(prefix string, values ...any)    {}
func Drain(r Reader)                        {}
func Open() *File                           { return nil }
func First[T any](xs []T) T                 { return xs[0] }
func Each(f func())                         {}
func Try(f func() error)                    {}
func Visit(f func(next func()))             {}
func Log(f func(...any))                    {}
func With(options ...option)                {}
func Events() chan int                      { return nil }
func Digest() (sum [32]byte)                { return }
func Flags() map[bool]int                   { return nil }
func Counter() *int                         { return nil }
func Private() private                      { return private{} }
func hidden()                               {}
