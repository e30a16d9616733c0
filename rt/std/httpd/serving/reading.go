package serving

import "wo/rt"

// OnlyReads is httpd.only_reads. It traps unless the handler of a live route, which has these traits, only reads.
func OnlyReads(traits int64, pattern string, at rt.Site) {
	rt.Assert(traits&writes == 0, "the handler of the live route `"+pattern+"` can write to a table; `wo dump -routes` shows where", at)
}
