package plan_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/frontend"
	"wo/frontend/plan"
	"wo/frontend/project"
)

const schema = `
@table
class Team { title: Text @unique, city: ?Text, players: backlink Player.team }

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
	require.NoError(t, os.WriteFile(path, []byte(schema+"fn ask(team: Team, n: Int, some: ?Int, ns: multi Int) { "+query+" }"), 0o666))
	loaded, err := frontend.Load(path, project.Options{})
	require.NoError(t, err)
	require.Empty(t, loaded.Diagnostics)
	var dump strings.Builder
	plan.Dump(&dump, loaded.Program)
	steps := strings.Join(strings.Split(strings.TrimSpace(dump.String()), "\n  ")[1:], "; ")
	return strings.NewReplacer(", chosen as it runs", "", ";   ", ", ").Replace(steps)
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

		`from t in Team where t.title == quiet("a") select t`:                 `index Team(title): title fixed`,
		`from p in team.players take 2 select p`:                              `only if team > 0; index Player(team): team fixed; take 2`,
		`from p in Player order by p.best desc, p.nick take n select p`:       `index Player(best): in order desc; sort ties by p.nick; take n`,
		`min(from p in Player select p.best)`:                                 `index Player(best): best in a range, in order; take 1`,
		`max(from p in Player select p.score)`:                                `scan of Player`,
		`count(from p in Player where p.best > 1.0 order by p.nick select p)`: `index Player(best): best in a range; count those`,

		// What depends on the data or the arguments is left to the store.
		`from p in Player order by p desc select p`:                `cheapest path through Player, in order of id desc`,
		`from p in Player where p.active and p.team == n select p`: `cheapest path through Player, where active == true, where team == n`,
		`from p in Player where p.team in ns or p.active select p`: `cheapest path through Player, where (team in ns or active == true)`,
		`from p in Player where p.active or p.nick == "" select p`: `scan of Player; filter p.active or p.nick == ""`,
		`from p in Player where some == nil or p.team == some order by p.score desc take 3 select p`: `cheapest path through Player, ` +
			`where (team == some, unless some == nil), in order of score desc; take 3`,
		`from p in Player where p.team.title == "a" select p`: `cheapest path through Player, where team is the id of some Team where title == "a"`,

		`from p in Player join t in Team on p.team == t select t`:       `scan of Player; join by lookup of Team with id p.team`,
		`from t in Team join p in Player on p.city == t.city select p`:  `scan of Team; hash join with scan of Player`,
		`from p in Player join t in Team on p.city == t.title select p`: `scan of Player; join by index Team(title): title fixed`,
		`from t in Team left join p in Player on p.team == t and p.score == n select p`: `scan of Team; ` +
			`left join by index Player(team, score): team fixed, score fixed`,
		`from t in Team left join p in Player on p.city == t.city and p.team == t select p`: `scan of Team; ` +
			`left hash join, a slice at a time, with index Player(team): team fixed`,

		// A join starts from the table that has its order, or its count.
		`from t in Team join p in Player on p.team == t where t.city == "a" order by p.best take 3 select p`: `cheapest path through Player, ` +
			`or from the other side of a join: team is the id of some Team where city == "a", in order of best; ` +
			`join by lookup of Team with id p.team; filter t.city == "a"; sort ties by t; sort ties by p; take 3`,
		`count(from t in Team join p in Player on p.team == t where p.active select t)`: `cheapest path through Player, ` +
			`where team > 0, where active == true; count those`,

		`from p in Player where p.team == noisy(n) select p`: `scan of Player; fix the candidates, because what follows has effects; ` +
			`filter p.team == noisy(n)`,
		`from p in Player where p.active take 2 select noisy(p)`: `index Player(active): active fixed; take 2; ` +
			`fix the candidates, because what follows has effects`,
	} {
		assert.Equal(t, want, planOf(t, query), query)
	}
}
