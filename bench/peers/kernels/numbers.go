package main

import (
	"math"
	"slices"

	"wo/bench/peers/stopwatch"
)

func fib(n int) int {
	if n < 2 {
		return n
	}
	return fib(n-1) + fib(n-2)
}

func recursion(n int) (total int) {
	for i := range n {
		total += fib(15 + i%2)
	}
	return total
}

func sieve(n int) (primes int) {
	for round := range n {
		limit := 50000 + round%10
		crossed := make([]bool, limit)
		for i := 2; i < limit; i++ {
			if crossed[i] {
				continue
			}
			primes++
			for j := i * i; j < limit; j += i {
				crossed[j] = true
			}
		}
	}
	return primes
}

const side = 60

func square(random *stopwatch.Random) [][]int {
	rows := make([][]int, side)
	for i := range rows {
		rows[i] = make([]int, side)
		for j := range rows[i] {
			rows[i][j] = random.Below(100)
		}
	}
	return rows
}

func matrix(n int) (total int) {
	random := stopwatch.NewRandom()
	a, b, product := square(random), square(random), square(random)
	for round := range n {
		for i, row := range a {
			out := product[i]
			for j := range out {
				sum := 0
				for k, x := range row {
					sum += x * b[k][j]
				}
				out[j] = sum
			}
		}
		total += product[round%side][7]
	}
	return total
}

type body struct{ x, y, vx, vy, mass float64 }

func advance(bodies []*body, dt float64) {
	for i, b := range bodies {
		for j, other := range bodies {
			if i == j {
				continue
			}
			dx, dy := other.x-b.x, other.y-b.y
			squared := dx*dx + dy*dy + 0.5
			pull := other.mass * dt / (squared * math.Sqrt(squared))
			b.vx += dx * pull
			b.vy += dy * pull
		}
	}
	for _, b := range bodies {
		b.x += b.vx * dt
		b.y += b.vy * dt
	}
}

func floats(n int) int {
	var bodies []*body
	for i := range 6 {
		bodies = append(bodies, &body{x: float64(i * 3), y: float64(i * i % 7), mass: float64(i + 1)})
	}
	for range n {
		advance(bodies, 0.001)
	}
	return int(bodies[0].x * 1000)
}

func sortWith(n int, sort func([]int)) (total int) {
	random := stopwatch.NewRandom()
	for range n {
		xs := make([]int, 10000)
		for i := range xs {
			xs[i] = random.Below(1000000)
		}
		sort(xs)
		total += xs[5000]
	}
	return total
}

func sorting(n int) int { return sortWith(n, slices.Sort) }

func quicksorting(n int) int { return sortWith(n, func(xs []int) { quicksort(xs, 0, len(xs)-1) }) }

func quicksort(xs []int, low, high int) {
	if low >= high {
		return
	}
	pivot, i, j := xs[(low+high)/2], low, high
	for i <= j {
		for xs[i] < pivot {
			i++
		}
		for xs[j] > pivot {
			j--
		}
		if i <= j {
			xs[i], xs[j] = xs[j], xs[i]
			i, j = i+1, j-1
		}
	}
	quicksort(xs, low, j)
	quicksort(xs, i, high)
}

// A ring is a queue that doubles when it is full. Its length is a power of two.
type ring struct {
	items      []int
	head, tail int
}

func newRing() *ring { return &ring{items: make([]int, 16)} }

func (r *ring) push(item int) {
	if r.tail-r.head == len(r.items) {
		r.items = append(r.items[:len(r.items):len(r.items)], r.items...)[:2*len(r.items)]
	}
	r.items[r.tail&(len(r.items)-1)] = item
	r.tail++
}

func (r *ring) shift() int {
	r.head++
	return r.items[(r.head-1)&(len(r.items)-1)]
}

func fifo(n int) (total int) {
	waiting := newRing()
	for i := range 500 {
		waiting.push(i)
	}
	for turn := range n {
		task := waiting.shift()
		total += task
		waiting.push((task + turn) % 1000)
	}
	return total
}

const width = 200

func queue(n int) (total int) {
	random := stopwatch.NewRandom()
	for range n {
		distance := make([]int, width*width)
		for cell := range distance {
			distance[cell] = -1
			if random.Below(5) == 0 {
				distance[cell] = -2
			}
		}
		distance[0] = 0
		open := newRing()
		for open.push(0); open.head < open.tail; {
			cell := open.shift()
			total += distance[cell]
			for _, step := range []int{1, -1, width, -width} {
				if next := cell + step; next >= 0 && next < len(distance) && distance[next] == -1 {
					distance[next] = distance[cell] + 1
					open.push(next)
				}
			}
		}
	}
	return total
}
