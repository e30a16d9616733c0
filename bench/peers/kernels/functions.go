package main

import "wo/bench/peers/stopwatch"

func scaler(by int) func(int) int  { return func(n int) int { return n * by % 1009 } }
func shifter(by int) func(int) int { return func(n int) int { return n + by } }
func halve(n int) int              { return n / 2 }

func functionValues(n int) (total int) {
	random := stopwatch.NewRandom()
	var steps []func(int) int
	for i := range 1000 {
		switch random.Below(3) {
		case 0:
			steps = append(steps, scaler(i))
		case 1:
			steps = append(steps, shifter(i))
		default:
			steps = append(steps, halve)
		}
	}
	for round := range n {
		for _, step := range steps {
			total += step(round)
		}
	}
	return total
}

type stack[T any] struct{ items []T }

func (s *stack[T]) put(item T) { s.items = append(s.items, item) }

func (s *stack[T]) next() (item T, ok bool) {
	last := len(s.items) - 1
	if last < 0 {
		return item, false
	}
	item, s.items = s.items[last], s.items[:last]
	return item, true
}

func fold[T, S any](items []T, state S, step func(S, T) S) S {
	for _, item := range items {
		state = step(state, item)
	}
	return state
}

func generics(n int) (total int) {
	s := new(stack[int])
	for round := range n {
		for i := range 1000 {
			s.put(i + round)
		}
		total += fold(s.items, 0, func(sum, item int) int { return sum + item%(round+1) })
		for item, ok := s.next(); ok; item, ok = s.next() {
			total += item
		}
	}
	return total
}
