// Command channels is programs/actors with a goroutine and channels.
package main

import "wo/bench/peers/stopwatch"

type add struct {
	n     int
	reply chan<- int // nil if nobody waits
}

func main() {
	n := stopwatch.Size()
	mail, reply := make(chan add, 1024), make(chan int, 1)
	go func() {
		total := 0
		for msg := range mail {
			if total += msg.n; msg.reply != nil {
				msg.reply <- total
			}
		}
	}()
	call := func(n int) int {
		mail <- add{n, reply}
		return <-reply
	}
	stopwatch.Time("actor-send", n, func() int {
		for i := range n {
			if i%500 == 0 {
				call(i)
			} else {
				mail <- add{n: i}
			}
		}
		return call(0)
	})
	stopwatch.Time("actor-call", n, func() (total int) {
		for range n {
			total = call(1)
		}
		return total
	})
}
