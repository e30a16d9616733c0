// Package archive keeps a copy of a store with its history, and gives the store back
// as of any time in that.
//
// A copy is a series of generations, each a snapshot and the commits after it. Those are
// the store's own frames, so they are checksummed and chained.
//
//	head                      how far the copy is known to go
//	N-ID.json                 a generation; written once its snapshot is whole
//	N-ID/snapshot-PART        the frames of that
//	N-ID/log-AFTER-LAST       the frames of the commits in between
//
// Only the head is ever replaced, and a name stands for one content. So a write that
// is repeated or arrives late does no harm, and the server need offer no locks.
package archive

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"wo/rt/db/journal"
)

const (
	format   = 1
	headName = "head"
	suffix   = ".json"
)

// A stamp opens the head and each generation's file.
type stamp struct {
	Format int
	Store  journal.Identity
}

// A reach is how far a generation goes.
type reach struct {
	End journal.Position
	// Until is when the store was last seen to be there. All times are in nanoseconds since 1970.
	Until int64
}

// A head lets a restore notice that the newest files are missing. It may lag behind them.
type head struct {
	stamp
	Generation string // empty before the first is whole
	reach
}

type generation struct {
	stamp
	Name   string
	Base   journal.Position // of the snapshot
	Parts  int
	Bytes  int64
	From   int64 // from when it stands for the store
	Before reach // of the generation before
}

func newName(number int) string {
	return fmt.Sprintf("%08d-%s", number, strings.ToLower(rand.Text()[:10]))
}

// numberIn returns the number of the generation that a name at the top belongs to, or 0.
func numberIn(name string) int {
	digits, id, _ := strings.Cut(strings.TrimSuffix(name, suffix), "-")
	if number, err := strconv.Atoi(digits); err == nil && len(digits) == 8 && len(id) == 10 {
		return number
	}
	return 0
}

func partName(part int) string { return fmt.Sprintf("snapshot-%06d", part+1) }

// errDamaged is for a file that is not what was written.
var errDamaged = errors.New("is damaged")

// A refusal is an error that trying again would not mend.
type refusal struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// A record is kept as a line of JSON, and a line with the checksum of that.
type record interface{ head | generation }

func sealed(line []byte) []byte {
	return fmt.Appendf(nil, "%s\n%08x\n", line, crc32.ChecksumIEEE(line))
}

func putRecord[R record](ctx context.Context, place Place, name string, r R) error {
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return place.Put(ctx, name, sealed(line))
}

// getRecord returns nil if the file is missing or damaged.
func getRecord[R record](ctx context.Context, place Place, name string) (*R, error) {
	content, err := place.Get(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	line, _, _ := bytes.Cut(content, []byte("\n"))
	if !bytes.Equal(content, sealed(line)) {
		return nil, nil
	}
	var s struct{ Format int }
	r := new(R)
	if json.Unmarshal(line, &s) != nil || s.Format != format || json.Unmarshal(line, r) != nil {
		return nil, refuse("%s was written by a newer wo; upgrade this one", place)
	}
	return r, nil
}

// A catalog is what the top of a place says.
type catalog struct {
	place       Place
	names       []string
	head        *head         // nil if it is missing or damaged
	generations []*generation // oldest first, without any that are
	highest     int           // the number of the newest that was ever whole
}

func readCatalog(ctx context.Context, place Place) (c *catalog, err error) {
	c = &catalog{place: place}
	// The head comes first, so that it tells of nothing which a follower has added since the listing.
	c.head, err = getRecord[head](ctx, place, headName)
	if err != nil {
		return nil, err
	} else if c.head != nil {
		c.highest = numberIn(c.head.Generation)
	}
	if c.names, err = place.List(ctx, ""); err != nil {
		return nil, err
	}
	slices.Sort(c.names)
	for _, name := range c.names {
		if numberIn(name) == 0 || !strings.HasSuffix(name, suffix) {
			continue
		}
		c.highest = max(c.highest, numberIn(name))
		if g, err := getRecord[generation](ctx, place, name); err != nil {
			return nil, err
		} else if g != nil && g.Name+suffix == name {
			c.generations = append(c.generations, g)
		}
	}
	return c, nil
}

func (c *catalog) latest() *generation {
	if len(c.generations) == 0 {
		return nil
	}
	return c.generations[len(c.generations)-1]
}

// reachOf returns how far the generation at an index must go, or why that is not known.
func (c *catalog) reachOf(index int) (reach, error) {
	g := c.generations[index]
	switch next := numberIn(g.Name) + 1; {
	case g != c.latest() && numberIn(c.generations[index+1].Name) <= next:
		return c.generations[index+1].Before, nil
	case c.highest >= next:
		return reach{}, fmt.Errorf("the file %08d-*%s is missing or damaged", next, suffix)
	case c.head == nil:
		return reach{}, fmt.Errorf("the file %s is missing or damaged, so there may have been later commits", headName)
	case c.head.Generation == g.Name:
		return c.head.reach, nil
	}
	return reach{g.Base, g.From}, nil
}

// A span is the commits in one file of a log.
type span struct{ after, last uint64 }

const spanLayout = "log-%012d-%012d"

func (s span) name() string { return fmt.Sprintf(spanLayout, s.after, s.last) }

// contents are what the folder of a generation has.
type contents struct {
	parts   int    // of the snapshot, up to the first that is missing
	log     []span // the files that lead on from the snapshot, which may overlap
	reached uint64 // by those
	highest uint64 // by any file
}

func (g *generation) list(ctx context.Context, place Place) (contents, error) {
	names, err := place.List(ctx, g.Name)
	slices.Sort(names)
	c := contents{reached: g.Base.Commit, highest: g.Base.Commit}
	var spans []span
	for _, name := range names {
		var s span
		if name == partName(c.parts) {
			c.parts++
		} else if _, err := fmt.Sscanf(name, "log-%d-%d", &s.after, &s.last); err == nil && s.name() == name {
			spans = append(spans, s)
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(cmp.Compare(a.after, b.after), cmp.Compare(b.last, a.last)) })
	for _, s := range spans {
		if c.highest = max(c.highest, s.last); s.after <= c.reached && s.last > c.reached {
			c.log, c.reached = append(c.log, s), s.last
		}
	}
	return c, err
}

// entries returns those in a file of the log, up to any damage.
func (g *generation) entries(s span, content []byte) (entries []journal.Entry, err error) {
	chain, rest := g.Store.Chain(), bytes.NewReader(content)
	first, _ := chain.Parse(content) // reading it finds any fault
	for at := (journal.Position{Commit: s.after, Sum: first.Previous}); at.Commit != s.last || rest.Len() > 0; {
		e, err := chain.ReadEntry(rest, at)
		if err != nil {
			return entries, g.damaged(s.name())
		}
		entries, at = append(entries, e), e.End()
	}
	return entries, nil
}

func (g *generation) damaged(file string) error {
	return fmt.Errorf("the file %s/%s %w", g.Name, file, errDamaged)
}

// Spell writes a time so that `wo db restore -at` takes it back exactly.
func Spell(nanoseconds int64) string { return time.Unix(0, nanoseconds).UTC().Format(time.RFC3339Nano) }
