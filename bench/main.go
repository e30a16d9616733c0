// Command bench runs each benchmark beside its peer, checks that both computed
// the same, and prints how many times as fast wo was.
//
//	go -C bench run . [-run REGEXP] [-scale 0.1,1,10] [-rounds N]
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
)

func main() {
	pattern := flag.String("run", "", "run only the suites whose name matches `regexp`")
	scales := flag.String("scale", "1", "comma-separated `factors` on the usual sizes")
	rounds := flag.Int("rounds", 3, "how often each side runs; the median counts")
	flag.Parse()
	if err := run(*pattern, *scales, *rounds); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(pattern, scales string, rounds int) error {
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "wo-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	w := &workshop{dir: dir, built: map[string]string{}}
	all := suites(w)

	for word := range strings.SplitSeq(scales, ",") {
		scale, err := strconv.ParseFloat(word, 64)
		if err != nil {
			return fmt.Errorf("-scale: %w", err)
		}
		report := newReport(os.Stdout, scale)
		for _, s := range all {
			if !wanted.MatchString(s.name) {
				continue
			}
			comparisons, err := s.measure(max(1, int(float64(s.size)*scale)), max(1, rounds))
			if err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
			report.add(comparisons)
		}
		report.finish()
		if wanted.MatchString("live") {
			const source = "programs/live"
			clients := max(1, int(scale*liveClients))
			if err := errors.Join(w.measureLive("built", w.compiled(source), clients), w.measureLive("VM", w.interpreted(source), clients)); err != nil {
				return fmt.Errorf("live: %w", err)
			}
		}
		if wanted.MatchString("memory") {
			fmt.Printf("a row of three Ints takes %.1f bytes; the target is 48\n", bytesPerRow(max(1, int(scale*1e6))))
			if err := w.reportLargeStore(max(1, int(scale*5e6)), max(1, rounds)); err != nil {
				return fmt.Errorf("memory: %w", err)
			}
		}
	}
	return nil
}
