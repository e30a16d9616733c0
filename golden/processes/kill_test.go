//go:build unix

package processes

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wo/golden/batch/batchtest"
)

// The constants of journal.wo.
const writers, parts, kept = 3, 3, 4

func TestKillKeepsAcknowledgedBlocksWhole(t *testing.T) {
	suite.OnBoth(t, "journal", func(t *testing.T, journal batchtest.Program) {
		random, data := rand.New(rand.NewPCG(1, 2)), t.TempDir()
		var acknowledged [writers]int
		for round := range 24 {
			// Some kills land in start-up and recovery, the others among the commits.
			p := journal.Start(t, data, []string{"WO_DATA=" + data})
			var said strings.Builder
			for range random.IntN(60) * min(round%4, 1) {
				fmt.Fprintln(&said, p.Line())
			}
			time.Sleep(time.Duration(random.IntN(15_000)) * time.Microsecond)
			killed := p.Stop(os.Kill)
			require.Equal(t, -1, killed.Status, killed.Stderr)
			for line := range strings.Lines(said.String() + killed.Stdout) {
				writer, block := parseHead(t, line)
				acknowledged[writer] = block
			}

			dump := suite.Program("journal", backEnds[random.IntN(2)]).Run(t, data, "dump")
			require.Zero(t, dump.Status, dump.Stderr)
			var stored [writers]int
			for line := range strings.Lines(dump.Stdout) {
				writer, block := parseHead(t, line)
				require.Equal(t, wholeJournal(writer, block), line, "round %d", round)
				stored[writer] = block
			}
			for writer, block := range acknowledged {
				require.Contains(t, []int{block, block + 1}, stored[writer], "round %d, writer %d", round, writer)
			}
			acknowledged = stored
		}
		require.NotContains(t, acknowledged, 0)
	})
}

func parseHead(t *testing.T, line string) (writer, block int) {
	_, err := fmt.Sscanf(line, "%d %d", &writer, &block)
	require.NoError(t, err, line)
	return writer, block
}

// wholeJournal is the dump of a writer whose blocks up to last are all there, whole.
func wholeJournal(writer, last int) string {
	var blocks strings.Builder
	for block := max(1, last-kept+1); block <= last; block++ {
		blocks.WriteString(strings.Repeat(fmt.Sprint(block, " "), parts))
	}
	return fmt.Sprintf("%d %d: %s\n", writer, last, strings.TrimSpace(blocks.String()))
}
