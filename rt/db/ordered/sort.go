package ordered

import (
	"math/bits"
	"slices"
)

// Sort is a radix sort of words that are not negative.
func Sort[W int64 | uint64 | ~uint32](words []W) {
	const few = 64 // below this, counting digits costs more than comparing
	if len(words) < few {
		slices.Sort(words)
		return
	}
	if slices.IsSorted(words) {
		return
	}
	var varying uint64
	for _, word := range words {
		varying |= uint64(word ^ words[0])
	}
	from, to := words, make([]W, len(words))
	for ; varying != 0; from, to = to, from {
		shift := bits.TrailingZeros64(varying) & 63
		varying &^= 0xFF << shift
		var next [256]int
		for _, word := range from {
			next[byte(word>>shift)]++
		}
		start := 0
		for digit, count := range &next {
			next[digit] = start
			start += count
		}
		for _, word := range from {
			digit := byte(word >> shift)
			to[next[digit]] = word
			next[digit]++
		}
	}
	copy(words, from)
}
