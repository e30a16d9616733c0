package own_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The walk visits a loop once. This test holds it to the plain definition: a
// graph with a node for each line, searched along every path from each move.

const owners = 4

type flowNode struct {
	line                int
	owner               int
	uses, moves, assign bool
	next                []*flowNode
}

type flowLoop struct{ again, exit *flowNode }

// A flowProgram is random functions, and their graphs.
type flowProgram struct {
	*rand.Rand
	lines   []string
	entries []*flowNode
}

// add writes a line that follows from, and returns its node.
func (p *flowProgram) add(from *flowNode, format string, args ...any) *flowNode {
	p.lines = append(p.lines, fmt.Sprintf(format, args...))
	n := &flowNode{line: len(p.lines)}
	from.link(n)
	return n
}

func (n *flowNode) link(next *flowNode) *flowNode {
	n.next = append(n.next, next)
	return next
}

func (p *flowProgram) block(at *flowNode, depth int, loop *flowLoop) *flowNode {
	for range p.IntN(4) + 1 {
		at = p.statement(at, depth, loop)
	}
	return at
}

func (p *flowProgram) statement(at *flowNode, depth int, loop *flowLoop) *flowNode {
	owner, after := p.IntN(owners), new(flowNode)
	switch choice := p.IntN(14); {
	case choice < 2 && depth > 0:
		test := p.add(at, "if c {")
		p.add(p.block(test, depth-1, loop), "} else {").link(after)
		p.add(p.block(test, depth-1, loop), "}").link(after)
	case choice < 4 && depth > 0:
		head := p.add(at, "while c {")
		head.link(after)
		p.add(p.block(head, depth-1, &flowLoop{head, after}), "}").link(head)
	case choice < 5 && depth > 0:
		head, test := p.add(at, "do {"), new(flowNode)
		p.add(p.block(head, depth-1, &flowLoop{test, after}), "} while c").link(test).link(head)
		test.link(after)
	case choice == 5 && loop != nil:
		p.add(at, "if c { break }").link(loop.exit)
		return at
	case choice == 6 && loop != nil:
		p.add(at, "continue").link(loop.again)
	case choice == 7 && loop != nil:
		p.add(at, "break").link(loop.exit)
	case choice < 11:
		after = p.add(at, "p%d = [1]", owner)
		after.owner, after.assign = owner, true
	case choice < 12:
		after = p.add(at, "len(p%d)", owner)
		after.owner, after.uses = owner, true
	default:
		after = p.add(at, "keep(p%d)", owner)
		after.owner, after.uses, after.moves = owner, true, true
	}
	return after
}

// usesAfterMoves searches the graphs for the lines that deserve an error.
func (p *flowProgram) usesAfterMoves() map[int]string {
	type point struct {
		*flowNode
		tracked int
		moved   bool
	}
	errors, seen := map[int]string{}, map[point]bool{}
	var search func(point)
	search = func(at point) {
		if seen[at] {
			return
		}
		seen[at] = true
		if at.owner == at.tracked {
			if at.uses && at.moved {
				errors[at.line] = "WO-E301"
			}
			at.moved = at.moves || at.moved && !at.assign
		}
		for _, next := range at.next {
			search(point{next, at.tracked, at.moved})
		}
	}
	for _, entry := range p.entries {
		for owner := range owners {
			search(point{entry, owner, false})
		}
	}
	return errors
}

func TestMovesAgreeWithAPathSearch(t *testing.T) {
	p := &flowProgram{Rand: rand.New(rand.NewPCG(1, 2)), lines: []string{"fn keep(take p: multi Int) {}"}}
	for i := range 2000 {
		at := p.add(new(flowNode), "fn f%d(c: Bool) {", i)
		p.entries = append(p.entries, at)
		for owner := range owners {
			at = p.add(at, "let p%d = [0]", owner)
		}
		p.add(p.block(p.block(at, 4, nil), 1, nil), "}")
	}
	want, got := p.usesAfterMoves(), verdicts(checkText(t, strings.Join(p.lines, "\n")))
	require.NotEmpty(t, want)
	start := 0
	for i, line := range p.lines {
		if strings.HasPrefix(line, "fn ") {
			start = i
		}
		require.Equal(t, want[i+1], got[i+1], "the last line of %q", p.lines[start:i+1])
	}
}
