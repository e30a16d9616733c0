package main

import (
	"errors"

	"wo/bench/peers/stopwatch"
)

type tree struct{ left, right *tree }

func grow(depth int) *tree {
	if depth == 0 {
		return &tree{}
	}
	return &tree{grow(depth - 1), grow(depth - 1)}
}

func (t *tree) nodes() int {
	if t == nil {
		return 0
	}
	return 1 + t.left.nodes() + t.right.nodes()
}

func allocation(n int) (total int) {
	for range n {
		total += grow(10).nodes()
	}
	return total
}

type (
	expr     interface{ isExpr() }
	number   struct{ value int }
	variable struct{}
	sum      struct{ left, right expr }
	product  struct{ left, right expr }
)

func (*number) isExpr()  {}
func (variable) isExpr() {}
func (*sum) isExpr()     {}
func (*product) isExpr() {}

func formula(random *stopwatch.Random, depth int) expr {
	switch kind := random.Below(2); {
	case depth == 0 && kind == 0:
		return variable{}
	case depth == 0:
		return &number{random.Below(9)}
	case kind == 0:
		return &sum{formula(random, depth-1), formula(random, depth-1)}
	}
	return &product{formula(random, depth-1), formula(random, depth-1)}
}

func evaluate(e expr, x int) int {
	switch e := e.(type) {
	case *number:
		return e.value
	case *sum:
		return evaluate(e.left, x) + evaluate(e.right, x)
	case *product:
		return evaluate(e.left, x) * evaluate(e.right, x) % 10007
	}
	return x
}

func unions(n int) (total int) {
	e := formula(stopwatch.NewRandom(), 8)
	for x := range n {
		total += evaluate(e, x%100)
	}
	return total
}

type (
	shape   interface{ area(scale int) int }
	quadrat struct{ side int }
	oblong  struct{ width, height int }
)

func (q *quadrat) area(scale int) int { return q.side * q.side * scale }
func (o *oblong) area(scale int) int  { return o.width * o.height * scale }

func interfaces(n int) (total int) {
	random := stopwatch.NewRandom()
	var shapes []shape
	for i := range 1000 {
		if random.Below(2) == 0 {
			shapes = append(shapes, &quadrat{i % 10})
		} else {
			shapes = append(shapes, &oblong{i % 7, 3})
		}
	}
	for round := range n {
		for _, s := range shapes {
			total += s.area(round % 3)
		}
	}
	return total
}

func withdraw(balance, amount int) (int, error) {
	if amount > balance {
		return 0, errors.New("insufficient funds")
	}
	return balance - amount, nil
}

func trying(n int) (total int) {
	random := stopwatch.NewRandom()
	for range n {
		left, err := withdraw(95, random.Below(101))
		if err != nil {
			left = len(err.Error())
		}
		total += left
	}
	return total
}
