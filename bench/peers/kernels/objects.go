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

type exprKind uint8

const (
	number exprKind = iota
	variable
	sum
	product
)

type expr struct {
	kind        exprKind
	value       int
	left, right *expr
}

func formula(random *stopwatch.Random, depth int) *expr {
	switch kind := random.Below(2); {
	case depth == 0 && kind == 0:
		return &expr{kind: variable}
	case depth == 0:
		return &expr{kind: number, value: random.Below(9)}
	case kind == 0:
		return &expr{kind: sum, left: formula(random, depth-1), right: formula(random, depth-1)}
	}
	return &expr{kind: product, left: formula(random, depth-1), right: formula(random, depth-1)}
}

func evaluate(e *expr, x int) int {
	switch e.kind {
	case number:
		return e.value
	case sum:
		return evaluate(e.left, x) + evaluate(e.right, x)
	case product:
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

type opcode uint8

const (
	opAdd opcode = iota
	opScale
	opCap
	opClamp
	opNegate
)

type instruction struct {
	op   opcode
	a, b int
}

func instructions(n int) (total int) {
	random := stopwatch.NewRandom()
	program := make([]instruction, 50)
	for i := range program {
		operand := random.Below(1000)
		program[i] = []instruction{
			{opAdd, operand, 0}, {opScale, operand%7 + 1, operand}, {opCap, operand*64 + 63, 0},
			{opClamp, -operand * 100, operand * 100}, {opNegate, 0, 0},
		}[random.Below(5)]
	}
	for round := range n {
		x := round % 1000
		for i := range program {
			switch in := &program[i]; in.op {
			case opAdd:
				x += in.a
			case opScale:
				x = x*in.a + in.b
			case opCap:
				x = min(x, in.a)
			case opClamp:
				x = max(in.a, min(x, in.b))
			case opNegate:
				x = -x
			}
		}
		total += x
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
