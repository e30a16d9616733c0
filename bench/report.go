package main

import (
	"fmt"
	"io"
	"math"
	"slices"
)

// A report prints comparisons as they come, and geometric means at the end.
type report struct {
	out    io.Writer
	means  []*mean
	speeds map[*mean][]float64
}

const line = "%-22s %-12s %12s  %-14s %12s %8s %7s %s\n"

func newReport(out io.Writer, scale float64) *report {
	fmt.Fprintf(out, "\nat %g times the usual size\n", scale)
	fmt.Fprintf(out, line, "row", "wo", "per item", "peer", "per item", "speed", "target", "")
	return &report{out: out, speeds: map[*mean][]float64{}}
}

func (r *report) add(comparisons []comparison) {
	for _, c := range comparisons {
		r.print(c.row, c.ours, duration(c.ourCost), c.peer, duration(c.peerCost), c.speed(), c.target)
		if c.mean != nil {
			if !slices.Contains(r.means, c.mean) {
				r.means = append(r.means, c.mean)
			}
			r.speeds[c.mean] = append(r.speeds[c.mean], c.speed())
		}
	}
}

func (r *report) finish() {
	for _, m := range r.means {
		logs := 0.0
		for _, speed := range r.speeds[m] {
			logs += math.Log(speed)
		}
		r.print("geometric mean", "", "", m.name, "", math.Exp(logs/float64(len(r.speeds[m]))), m.target)
	}
}

func (r *report) print(row, ours, ourCost, peer, peerCost string, speed, target float64) {
	wanted, verdict := "", ""
	if target > 0 {
		wanted = fmt.Sprintf("%.2f", target)
	}
	if speed < target {
		verdict = "MISS"
	}
	fmt.Fprintf(r.out, line, row, ours, ourCost, peer, peerCost, fmt.Sprintf("%.2fx", speed), wanted, verdict)
}

func duration(nanos float64) string {
	switch {
	case nanos >= 1e6:
		return fmt.Sprintf("%.2f ms", nanos/1e6)
	case nanos >= 1e3:
		return fmt.Sprintf("%.2f µs", nanos/1e3)
	}
	return fmt.Sprintf("%.2f ns", nanos)
}
