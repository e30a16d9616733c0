// Package stopwatch is the peers' twin of programs/stopwatch.
package stopwatch

import (
	"fmt"
	"log"
	"os"
	"strconv"
	"time"
)

// Time runs work and reports it in the form that the harness reads.
func Time(row string, items int, work func() int) {
	start := time.Now()
	result := work()
	fmt.Println(row, items, time.Since(start).Microseconds(), result)
}

// Size returns the last argument of the program.
func Size() int { return Must(strconv.Atoi(os.Args[len(os.Args)-1])) }

// Must ends the program if there is an error.
func Must[T any](v T, err error) T {
	Check(err)
	return v
}

// Check is [Must] for a call with no other result.
func Check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Random gives the same numbers in every language.
type Random struct{ state int }

// NewRandom starts the sequence.
func NewRandom() *Random { return &Random{1} }

// Below returns the next number under limit.
func (r *Random) Below(limit int) int {
	r.state = r.state * 48271 % 2147483647
	return r.state % limit
}
