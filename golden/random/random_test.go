package random

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the seed of the first program")
	fresh     = flag.Bool("fresh", false, "start from a random seed")
	total     = flag.Int("programs", 60, "how many programs to try")
	batchSize = flag.Int("batch", 200, "how many programs to build as one package")
	sample    = flag.Int("thorough", 25, "optimise and vet one batch in this many, starting with the first; 0 for none")
	shrinking = flag.Bool("shrink", true, "shrink the first program with each kind of fault")
)

var particulars = regexp.MustCompile("(?s)\n.*|`[^`]*`|[0-9]+")

// kindOf is equal for two verdicts that are likely to have one cause.
func kindOf(v Verdict) Verdict { return Verdict{v.Fault, particulars.ReplaceAllString(v.Detail, "")} }

func keepRowsInMemory(t *testing.T) {
	t.Setenv("WO_DATA", "")
	t.Setenv("WO_EPHEMERAL", "1")
}

func TestBackEndsAgree(t *testing.T) {
	keepRowsInMemory(t)
	if *fresh {
		*firstSeed = rand.Uint64N(1 << 48)
		t.Logf("to repeat this run, pass -seed %d", *firstSeed)
	}
	seen := map[Verdict]bool{}
	for done := 0; done < *total; done += *batchSize {
		judge := Judge{Dir: t.TempDir(), Thorough: *sample > 0 && done / *batchSize % *sample == 0}
		programs := make([]Program, min(*batchSize, *total-done))
		for i := range programs {
			programs[i] = Generate(*firstSeed + uint64(done+i))
		}
		verdicts, err := judge.Try(programs)
		require.NoError(t, err)
		for i, v := range verdicts {
			if v.Fault != None {
				t.Errorf("the program of seed %d %s:\n%s", programs[i].Seed, v.Fault, v.Detail)
				if *shrinking && !seen[kindOf(v)] {
					seen[kindOf(v)] = true
					t.Logf("shrunk:\n%s", shrunk(t, judge, programs[i], v).Source())
				}
			}
		}
		t.Logf("%d programs", done+len(programs))
	}
}

func shrunk(t *testing.T, judge Judge, p Program, v Verdict) Program {
	judge.Thorough = v.Fault == Unvetted || judge.Thorough && v.Fault == Mismatched
	return Shrink(p, func(candidates []Program) (fail []bool) {
		verdicts, err := judge.Try(candidates)
		require.NoError(t, err)
		for _, got := range verdicts {
			fail = append(fail, kindOf(got) == kindOf(v))
		}
		return fail
	})
}
