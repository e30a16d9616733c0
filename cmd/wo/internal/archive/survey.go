package archive

import (
	"context"
	"fmt"
	"slices"
	"time"

	"wo/rt/db/journal"
)

// survey sees what the place really holds, goes on from there, and prunes it.
func (f *Follower) survey(ctx context.Context) error {
	c, err := readCatalog(ctx, f.Place)
	if err == nil {
		err = f.checkOwner(c)
	}
	if err == nil && (f.draft == nil || f.leadsOn && (c.latest() == nil || c.latest().Name != f.draft.Name)) {
		err = f.resume(ctx, c)
	}
	if err != nil {
		return err
	}
	f.surveyDue = time.Now().Add(min(surveyPeriod, f.Keep))
	if !f.pruning.Swap(true) {
		f.pruners.Go(func() {
			defer f.pruning.Store(false)
			if err := c.prune(ctx, time.Now().Add(-f.Keep)); err != nil && ctx.Err() == nil {
				f.Report(fmt.Sprintf("old files stay for now: %v", err))
			}
		})
	}
	return nil
}

func (f *Follower) checkOwner(c *catalog) error {
	latest := c.latest()
	switch foreign := slices.IndexFunc(c.names, func(name string) bool { return name != headName && numberIn(name) == 0 }); {
	case c.head != nil && c.head.Store != f.stamp.Store:
		return f.otherStore(c.head.Store, f.stamp.Store)
	case latest != nil && latest.Store != f.stamp.Store:
		return f.otherStore(latest.Store, f.stamp.Store)
	case c.head == nil && latest == nil && foreign >= 0:
		return refuse("%s holds other things, such as %s; name an empty place, or one that `wo db follow` has written", f.Place, c.names[foreign])
	case f.ours == nil:
		f.ours = map[string]bool{}
		for _, g := range c.generations {
			f.ours[g.Name] = true
		}
	case latest != nil && !f.ours[latest.Name]:
		return refuse("another `wo db follow` is writing to %s; give each a place of its own", f.Place)
	}
	return nil
}

// resume has the feed add to the newest generation, unless some of that is missing.
func (f *Follower) resume(ctx context.Context, c *catalog) error {
	g := c.latest()
	if f.highest = c.highest; g == nil {
		f.halt(ctx)
		f.current = nil
		return nil
	}
	held, err := g.list(ctx, f.Place)
	if err != nil {
		return err
	}
	expected, unknown := c.reachOf(len(c.generations) - 1)
	isWhole := held.parts >= g.Parts && held.reached >= max(held.highest, expected.End.Commit) && c.highest == numberIn(g.Name)
	if unknown != nil {
		f.markedAt = time.Time{}
	}
	if isWhole && f.leadsOn && g.Name == f.current.Name && held.reached >= f.current.End.Commit {
		return nil
	}

	f.halt(ctx)
	v := &volume{*g, reach{g.Base, expected.Until}, int64(len(held.log)) * leastWeight}
	if isWhole && len(held.log) > 0 {
		last := held.log[len(held.log)-1]
		content, err := f.Place.Get(ctx, g.Name+"/"+last.name())
		if err != nil {
			return err
		}
		entries, damage := g.entries(last, content)
		if isWhole = damage == nil; isWhole {
			v.End = entries[len(entries)-1].End()
		}
	}
	if f.current = v; !isWhole {
		v.End = journal.Position{Commit: max(held.highest, expected.End.Commit), Time: expected.End.Time}
		f.Report(fmt.Sprintf("%s has lost some of its newest files, so the store is copied afresh", f.Place))
		return nil
	}
	f.leadsOn, f.feed = true, startFeed(f.Open, nil, v.End)
	f.Report(fmt.Sprintf("following the store from commit %d, to %s", v.End.Commit, f.Place))
	return nil
}
