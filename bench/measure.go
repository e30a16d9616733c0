package main

import (
	"cmp"
	"fmt"
	"slices"
)

// A sample is one timed row of one run.
type sample struct {
	row    string
	items  int
	micros float64
	result string // must be the same on every side
}

func (s sample) nanosPerItem() float64 { return s.micros * 1000 / float64(s.items) }

// A side is one implementation of a suite's rows.
type side struct {
	label string
	run   func(size int) ([]sample, error)
}

// A suite is some rows that are measured together.
type suite struct {
	name  string
	size  int // the usual one
	ours  []side
	peers []peer
}

// A peer is a side to compare ours with.
type peer struct {
	side
	// targets says, by row or for all under "", how many times as fast the first of ours should be.
	targets map[string]float64
	// mean names the group of rows whose geometric mean has a target too.
	mean *mean
}

type mean struct {
	name   string
	target float64
}

// A comparison is one row on one of our sides and one peer.
type comparison struct {
	row, ours, peer   string
	ourCost, peerCost float64 // nanoseconds per item
	target            float64 // 0 if there is none
	mean              *mean
}

func (c comparison) speed() float64 { return c.peerCost / c.ourCost }

// measure runs the sides in turn, round after round, so that a noisy moment hits all alike.
func (s suite) measure(size, rounds int) ([]comparison, error) {
	sides := slices.Clone(s.ours)
	for _, p := range s.peers {
		sides = append(sides, p.side)
	}
	type cell struct{ side, row string }
	costs, results := map[cell][]float64{}, map[string]string{}
	var rows []string
	for range rounds {
		for _, side := range sides {
			samples, err := side.run(size)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", side.label, err)
			}
			for _, got := range samples {
				if want, seen := results[got.row]; !seen {
					results[got.row], rows = got.result, append(rows, got.row)
				} else if got.result != want {
					return nil, fmt.Errorf("%s: %s computed %s, but %s computed %s", got.row, side.label, got.result, sides[0].label, want)
				}
				costs[cell{side.label, got.row}] = append(costs[cell{side.label, got.row}], got.nanosPerItem())
			}
		}
	}

	var comparisons []comparison
	for i, ours := range s.ours {
		for _, p := range s.peers {
			for _, row := range rows {
				theirs := costs[cell{p.label, row}]
				if theirs == nil {
					continue
				}
				c := comparison{row: row, ours: ours.label, peer: p.label, ourCost: median(costs[cell{ours.label, row}]), peerCost: median(theirs)}
				if i == 0 {
					c.target, c.mean = cmp.Or(p.targets[row], p.targets[""]), p.mean
				}
				comparisons = append(comparisons, c)
			}
		}
	}
	return comparisons, nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
