package postgres

import (
	"bytes"
	"fmt"

	"wo/rt/db/journal"
)

// A pager returns the page that goes on from a part of the entry after a commit.
type pager func(after uint64, part int) ([]row, error)

func pageAfter(commit uint64, part int) statement {
	return with(readPage, number(commit), number(part))
}

// Follow asks the server. If there is nothing new, or little, that is one query.
func (j *Journal) Follow(after journal.Position, each func(journal.Entry) error) error {
	return j.follow(after, j.askForPage, each)
}

func (j *Journal) askForPage(after uint64, part int) ([]row, error) {
	return j.ask(pageAfter(after, part))
}

func (j *Journal) ask(question statement) (rows []row, err error) {
	j.asking.Lock()
	defer j.asking.Unlock()
	err = j.asks.use(func(c *conn) (err error) {
		rows, err = c.do(question)
		return err
	})
	return rows, err
}

// The columns of a page.
const partColumn, positionColumn, dataColumn = 0, 1, 2

// follow holds no connection while each runs.
func (s *server) follow(after journal.Position, next pager, each func(journal.Entry) error) error {
	var begun []byte // the parts of an entry so far
	for parts, hasMore := 0, true; hasMore; {
		page, err := next(after.Commit, parts)
		if err != nil {
			return err
		}
		chain, err := anchor(page, after)
		if err != nil {
			return err
		}
		hasMore = len(page) > pageRows
		for _, r := range page {
			if r.number(partColumn) < 0 {
				continue
			} else if r[dataColumn] == nil {
				hasMore = true
				break
			}
			data := r[dataColumn]
			if parts++; parts > 1 || r[positionColumn] == nil {
				begun = append(begun, data...)
				data = begun
			}
			if r[positionColumn] == nil {
				continue
			}
			e, err := chain.ReadEntry(bytes.NewReader(data), after)
			if err != nil || !isAt(r[positionColumn], e.End()) {
				return s.damage(fmt.Sprintf("the entry after commit %d in wo_log", after.Commit), journal.ErrNoFrame)
			}
			if err := each(e); err != nil {
				return err
			}
			after, begun, parts = e.End(), nil, 0
		}
	}
	return nil
}

func isAt(encoded []byte, p journal.Position) bool {
	return len(encoded) == journal.PositionSize && journal.DecodePosition(encoded) == p
}

// anchor makes sure that a page goes on from a position.
func anchor(page []row, after journal.Position) (journal.Chain, error) {
	for _, r := range page {
		if r.number(partColumn) >= 0 {
			continue
		}
		var identity journal.Identity
		if copy(identity[:], r[dataColumn]); !isAt(r[positionColumn], after) {
			return 0, fmt.Errorf("%w, up to commit %d; a failover or a restore may have lost them", journal.ErrDiverged, after.Commit)
		}
		return identity.Chain(), nil
	}
	return 0, journal.ErrGone
}

// A Damage is a place where what the server holds is not as it was written.
type Damage struct {
	Store, Place string
	Cause        error
}

func (d *Damage) Error() string {
	return fmt.Sprintf("the store in %s is damaged: %s: %v; restore a backup, or copy what precedes the damage with `wo db salvage`", d.Store, d.Place, d.Cause)
}

func (s *server) damage(place string, cause error) *Damage { return &Damage{s.name, place, cause} }
