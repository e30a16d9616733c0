package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"wo/rt/db/journal"
)

// An Image is a [journal.Image] of a copy. It holds its log in memory, and fetches its snapshot.
type Image struct {
	journal.Head
	// Until is when the store was last seen to be as the copy ends. It is 0 if the image stops short of that.
	Until int64

	ctx   context.Context
	place Place
	of    *generation
	log   []journal.Entry
}

// Read returns the store as it was at a time, or as the copy ends if that is nil.
// It fails rather than give an earlier state.
func Read(ctx context.Context, place Place, at *time.Time) (*Image, error) {
	c, err := readCatalog(ctx, place)
	if err != nil {
		return nil, fmt.Errorf("cannot read the copy: %w", err)
	} else if c.latest() == nil {
		return nil, fmt.Errorf("%s holds no whole copy from `wo db follow`", place)
	}
	wanted := int64(math.MaxInt64)
	if at != nil {
		wanted = int64(at.Sub(time.Unix(0, 0))) // which saturates, unlike UnixNano
	}
	index := len(c.generations) - 1
	for ; c.generations[index].From > wanted; index-- {
		if index == 0 {
			return nil, fmt.Errorf("%s goes back only to %s", place, Spell(c.generations[0].From))
		}
	}

	g := c.generations[index]
	im := &Image{Head: journal.Head{Identity: g.Store, End: g.Base}, ctx: ctx, place: place, of: g}
	held, err := g.list(ctx, place)
	if err == nil {
		err = im.readSchema(held)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot restore any time from %s on: %w", Spell(g.From), err)
	}
	err = im.readLog(held.log, wanted)
	whole := max(im.End.Time, g.From)
	if err == errPassed || wanted <= whole {
		return im, nil
	} else if err != nil && !errors.Is(err, errDamaged) {
		return nil, err
	}

	var expected reach
	if err == nil {
		expected, err = c.reachOf(index)
	}
	switch {
	case err != nil:
	case held.reached < max(held.highest, expected.End.Commit):
		err = fmt.Errorf("a file %s/log-* is missing, with the commits after %d", g.Name, held.reached)
	case g == c.latest():
		im.Until = max(expected.Until, whole)
		return im, nil
	case wanted > expected.Until:
		whole = max(whole, expected.Until)
		err = fmt.Errorf("the store was not being followed then, and the copy goes on at %s", Spell(c.generations[index+1].From))
	default:
		return im, nil
	}
	return nil, fmt.Errorf("cannot restore from %s: %w; `-at %s` gives all that precedes this", place, err, Spell(whole))
}

func (im *Image) readSchema(held contents) error {
	if held.parts < im.of.Parts {
		return fmt.Errorf("the file %s/%s is missing", im.of.Name, partName(held.parts))
	}
	content, err := im.place.Get(im.ctx, im.of.Name+"/"+partName(0))
	if err != nil {
		return err
	}
	first, err := im.Identity.Chain().ReadFrame(bytes.NewReader(content), im.of.Base.Sum)
	if err != nil {
		return im.of.damaged(partName(0))
	}
	im.Schema = first.Payload()
	return nil
}

var errPassed = errors.New("a later commit has been reached")

func (im *Image) readLog(spans []span, wanted int64) error {
	return im.fetch(len(spans), func(i int) string { return spans[i].name() }, func(i int, content []byte) error {
		entries, damage := im.of.entries(spans[i], content)
		for _, e := range entries {
			switch {
			case e.End().Commit <= im.End.Commit:
				continue
			case !e.Follows(im.End):
				return im.of.damaged(spans[i].name())
			case e.End().Time > wanted:
				return errPassed
			case e.Schema() != nil:
				im.Schema = e.Schema()
			}
			im.log, im.End = append(im.log, e), e.End()
		}
		return damage
	})
}

// downloads is how many files are fetched at once.
const downloads = 8

// fetch gives each the files of the generation, in order.
func (im *Image) fetch(count int, name func(i int) string, each func(i int, content []byte) error) error {
	ctx, cancel := context.WithCancel(im.ctx)
	defer cancel()
	type fetched struct {
		content []byte
		err     error
	}
	var coming []chan fetched
	for i := range count {
		for next := i + len(coming); next < min(count, i+downloads); next++ {
			done := make(chan fetched, 1)
			coming = append(coming, done)
			go func() {
				content, err := im.place.Get(ctx, im.of.Name+"/"+name(next))
				done <- fetched{content, err}
			}()
		}
		file := <-coming[0]
		if coming = coming[1:]; file.err != nil {
			return file.err
		}
		if err := each(i, file.content); err != nil {
			return err
		}
	}
	return nil
}

// ReplaySnapshot implements [journal.Image].
func (im *Image) ReplaySnapshot(emit journal.Emit) error {
	last, operations := journal.Header{Position: im.of.Base, Kind: journal.Continues}, journal.Operations(emit)
	return im.fetch(im.of.Parts, partName, func(part int, content []byte) error {
		for rest := bytes.NewReader(content); rest.Len() > 0; {
			frame, err := im.Identity.Chain().ReadFrame(rest, last.Sum)
			if err != nil {
				return im.of.damaged(partName(part))
			}
			last = frame.Header()
			if err := operations(last.Kind, frame.Payload()); err != nil {
				return err
			}
		}
		if last.Is(journal.Continues) == (part == im.of.Parts-1) {
			return im.of.damaged(partName(part))
		}
		return nil
	})
}

// ReplayLog implements [journal.Image].
func (im *Image) ReplayLog(emit journal.Emit) error {
	for _, e := range im.log {
		if err := e.Replay(emit); err != nil {
			return err
		}
	}
	return nil
}

// Size implements [journal.Image].
func (im *Image) Size() int64 {
	size := im.of.Bytes
	for _, e := range im.log {
		size += e.Size()
	}
	return size
}

// Malformed implements [journal.Image].
func (im *Image) Malformed(cause error) error {
	return fmt.Errorf("the schema in %s %w: %w", im.place, errDamaged, cause)
}

// Close implements [journal.Image].
func (im *Image) Close() {}
