// Command gocall makes the calls of programs/gocall from Go.
package main

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"wo/bench/peers/stopwatch"
	"wo/bench/programs/gocall/mix"
)

func main() {
	n := stopwatch.Size()
	lines := []string{"host=db1 port=5432", "user=ada", "retries=3 port=80", "port=1"}
	stopwatch.Time("strings.Index", n, func() (total int) {
		for i := range n {
			total += strings.Index(lines[i&3], "port")
		}
		return total
	})
	stopwatch.Time("math.Sqrt", n, func() int {
		sum := 0.0
		for i := range n {
			sum += math.Sqrt(float64(i))
		}
		return int(sum)
	})
	numbers := []string{"5432", "7", "80", "100000"}
	stopwatch.Time("strconv.Atoi", n, func() (total int) {
		for i := range n {
			number, err := strconv.Atoi(numbers[i&3])
			stopwatch.Check(err)
			total += number
		}
		return total
	})
	digits := regexp.MustCompile("[0-9]+")
	stopwatch.Time("Regexp.FindString", n/20, func() (total int) {
		for i := range n / 20 {
			total += len(digits.FindString(lines[i&3]))
		}
		return total
	})
	stopwatch.Time("guarded-empty-call", n, func() (total int) {
		for i := range n {
			total = mix.Mix(total, i)
		}
		return total
	})
}
