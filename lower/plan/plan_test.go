package plan_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/frontend"
	"wo/frontend/project"
	"wo/lower/plan"
)

const schema = `
@table
class Team { title: Text @unique, city: ?Text }

@table(index: [team, score], index: [active], index: [best])
class Player { nick: Text, team: ref Team, score: Int, active: Bool, best: ?Float, city: ?Text }

fn noisy(n: Int) -> Int {
  print_int(n)
  return n
}

fn quiet(t: Text) -> Text {
  let parts = [t]
  push(parts, "!")
  return join(parts, "")
}
`

// planOf returns the steps of a query, separated by semicolons.
func planOf(t *testing.T, query string) string {
	path := filepath.Join(t.TempDir(), "main.wo")
	require.NoError(t, os.WriteFile(path, []byte(schema+"fn ask(team: Team, n: Int) { "+query+" }"), 0o666))
	loaded, err := frontend.Load(path, project.Options{})
	require.NoError(t, err)
	require.Empty(t, loaded.Diagnostics)
	var dump strings.Builder
	plan.Dump(&dump, loaded.Program)
	return strings.Join(strings.Split(strings.TrimSpace(dump.String()), "\n  ")[1:], "; ")
}

func TestPlans(t *testing.T) {
	for query, want := range map[string]string{
		`from p in Player where p.nick == "a" select p`:                            `scan of Player; filter p.nick == "a"`,
		`from p in Player where p.score == 1 select p`:                             `scan of Player; filter p.score == 1`,
		`from p in Player where p.team == p.score select p`:                        `scan of Player; filter p.team == p.score`,
		`from p in Player where p == n select p`:                                   `lookup of Player with id n`,
		`from t in Team where "red" == t.title select t`:                           `index Team(title): title fixed`,
		`from p in Player where p.team == team select p`:                           `index Player(team): team fixed`,
		`from p in Player where not p.active select p`:                             `index Player(active): active fixed`,
		`from p in Player where p.best == nil select p`:                            `index Player(best): best fixed`,
		`from p in Player where 1.5 < p.best and p.nick != "" select p`:            `index Player(best): best in a range; filter p.nick != ""`,
		`from p in Player where p.score >= n where p.team == team select p`:        `index Player(team, score): team fixed, score in a range`,
		`from p in Player where p.team == n order by p.score desc take 3 select p`: `index Player(team, score): team fixed, in order desc; take 3`,
		`from p in Player order by p.team, p.score, p take n select p`:             `index Player(team, score): in order; take n`,
		`from p in Player order by p.team, p.score desc select p`:                  `scan of Player; sort by p.team; sort by p.score desc`,

		// A key that can trap leaves its filter in place.
		`from t in Team where t.title == quiet("a") select t`: `index Team(title): title fixed; filter t.title == quiet("a")`,

		`from p in Player join t in Team on p.team == t select t`:       `scan of Player; join by lookup of Team with id p.team`,
		`from t in Team join p in Player on p.team == t select p`:       `scan of Team; join by index Player(team): team fixed`,
		`from t in Team join p in Player on p.city == t.city select p`:  `scan of Team; hash join with scan of Player`,
		`from p in Player join t in Team on p.city == t.title select p`: `scan of Player; filter p.city != nil; join by index Team(title): title fixed`,

		`from p in Player where p.team == noisy(n) select p`: `scan of Player; fix the candidates, because what follows has effects; ` +
			`filter p.team == noisy(n)`,
		`from p in Player where p.active take 2 select noisy(p)`: `index Player(active): active fixed; take 2; ` +
			`fix the candidates, because what follows has effects`,
	} {
		assert.Equal(t, want, planOf(t, query), query)
	}
}
