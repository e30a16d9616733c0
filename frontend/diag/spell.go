package diag

import (
	"iter"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Names longer than this get no suggestion: edit distance is quadratic.
const maxSpelledBytes = 80

// Nearest returns the candidate that name most probably misspells, or "".
// The result does not depend on the order of the candidates.
func Nearest(name string, candidates iter.Seq[string]) string {
	if len(name) > maxSpelledBytes {
		return ""
	}
	folded := strings.ToLower(name)
	limit := min((len(name)+1)/3, 3)
	if len(name) == 4 {
		limit = 2 // a swap of two letters counts twice
	}
	best, bestDistance := "", limit+1
	for candidate := range candidates {
		if candidate == name || max(len(candidate)-len(name), len(name)-len(candidate)) > limit {
			continue
		}
		distance := levenshtein.ComputeDistance(folded, strings.ToLower(candidate))
		if distance < bestDistance || distance == bestDistance && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// Suggest returns "; did you mean `x`?" for the nearest candidate, or "".
func Suggest(name string, candidates iter.Seq[string]) string {
	return asQuestion(Nearest(name, candidates))
}

func asQuestion(nearest string) string {
	if nearest != "" {
		return "; did you mean `" + nearest + "`?"
	}
	return ""
}

// A respelling is a suggestion whose diagnostic is still to be reported.
type respelling struct{ wrong, right string }

// Suggest is the function [Suggest] for the next diagnostic of l, which gets the
// spelling as a fix too if it points at the name.
func (l *List) Suggest(name string, candidates iter.Seq[string]) string {
	l.suggested = respelling{name, Nearest(name, candidates)}
	return asQuestion(l.suggested.right)
}

func (r respelling) offerTo(d *Diagnostic) {
	if r.right != "" && strings.Contains(d.Message, asQuestion(r.right)) && d.Span.Text() == r.wrong {
		d.Offer(Fix{Title: "Write `" + r.right + "`", Edits: []Edit{{d.Span, r.right}}})
	}
}
