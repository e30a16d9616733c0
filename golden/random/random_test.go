package random

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"wo/golden/batch"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the seed of the first program")
	fresh     = flag.Bool("fresh", false, "start from a random seed")
	total     = flag.Int("programs", 40, "how many programs to try")
	batchSize = flag.Int("batch", 200, "how many programs to build as one package")
	sample    = flag.Int("thorough", 25, "with the build tag full, optimise and vet one batch in this many, starting with the first; 0 for none")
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
	dir := t.TempDir()
	judgeOf := func(i int) Judge {
		return Judge{Dir: dir, Thorough: batch.Full && *sample > 0 && i / *batchSize % *sample == 0}
	}
	verdicts := make([]Verdict, *total)
	var batches errgroup.Group
	batches.SetLimit(runtime.GOMAXPROCS(0))
	for first := 0; first < *total; first += *batchSize {
		batches.Go(func() error {
			programs := make([]Program, min(*batchSize, *total-first))
			for i := range programs {
				programs[i] = Generate(*firstSeed + uint64(first+i))
			}
			found, err := judgeOf(first).Try(programs)
			copy(verdicts[first:], found)
			t.Logf("tried programs %d to %d", first+1, first+len(programs))
			return err
		})
	}
	require.NoError(t, batches.Wait())

	seen := map[Verdict]bool{}
	for i, v := range verdicts {
		if v.Fault == None {
			continue
		}
		p := Generate(*firstSeed + uint64(i))
		t.Errorf("the program of seed %d %s:\n%s", p.Seed, v.Fault, v.Detail)
		if *shrinking && !seen[kindOf(v)] {
			seen[kindOf(v)] = true
			t.Logf("shrunk:\n%s", shrunk(t, judgeOf(i), p, v).Source())
		}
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
