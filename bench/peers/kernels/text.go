package main

import (
	"fmt"
	"strconv"
	"strings"

	"wo/bench/peers/stopwatch"
)

func wordCount(n int) (total int) {
	random := stopwatch.NewRandom()
	vocabulary := make([]string, 20000)
	for i := range vocabulary {
		vocabulary[i] = "word" + strconv.Itoa(random.Below(1000000))
	}
	counts := map[string]int{}
	for range n {
		counts[vocabulary[random.Below(20000)]]++
	}
	for word, count := range counts {
		total += len(word) * count
	}
	return total
}

func appending(n int) (total int) {
	for range n {
		var html []byte
		for i := range 1000 {
			html = append(strconv.AppendInt(append(html, "<li>"...), int64(i), 10), "</li>"...)
		}
		total += len(html)
	}
	return total
}

func parse(n int) (total int) {
	random := stopwatch.NewRandom()
	lines := make([]string, 1000)
	for i := range lines {
		lines[i] = fmt.Sprintf("item%d, %d ,%d,ok", i, random.Below(1000), random.Below(50))
	}
	input := strings.Join(lines, "\n")
	for range n {
		for line := range strings.SplitSeq(input, "\n") {
			if fields := strings.Split(line, ","); strings.HasPrefix(fields[0], "item") && fields[3] == "ok" {
				total += stopwatch.Must(strconv.Atoi(strings.TrimSpace(fields[1]))) * stopwatch.Must(strconv.Atoi(fields[2]))
			}
		}
		for i := range len(input) {
			if input[i] == ' ' {
				total++
			}
		}
	}
	return total
}
