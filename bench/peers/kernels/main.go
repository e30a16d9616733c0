// Command kernels is programs/kernels as a Go programmer who wants speed would write
// it, with the same algorithms: tagged structs for unions, a ring for a queue.
package main

import (
	"os"

	"wo/bench/peers/stopwatch"
)

var kernels = map[string]func(n int) int{
	"recursion": recursion, "sieve": sieve, "matrix": matrix, "floats": floats, "allocation": allocation,
	"word-count": wordCount, "append": appending, "queue": queue, "unions": unions, "interfaces": interfaces,
	"sort": sorting, "quicksort": quicksorting, "parse": parse, "try": trying,
	"function-values": functionValues, "generics": generics, "instructions": instructions, "fifo": fifo,
}

func main() {
	name, n := os.Args[1], stopwatch.Size()
	stopwatch.Time(name, n, func() int { return kernels[name](n) })
}
