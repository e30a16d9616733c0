package archive

import (
	"context"
	"slices"
	"time"
)

// prune removes the generations that no time from horizon on needs, and what drafts have left.
func (c *catalog) prune(ctx context.Context, horizon time.Time) error {
	kept := c.generations
	for len(kept) > 1 && !time.Unix(0, kept[1].From).After(horizon) {
		kept = kept[1:]
	}
	// Backwards, a generation's file goes before its folder, so none is ever listed without its snapshot.
	for _, name := range slices.Backward(c.names) {
		number := numberIn(name)
		isOld := number > 0 && len(kept) > 0 && number < numberIn(kept[0].Name)
		isLeftOver := !slices.Contains(c.names, name+suffix) && slices.ContainsFunc(kept, func(g *generation) bool {
			return numberIn(g.Name) == number && len(name) == len(g.Name)
		})
		if isOld || isLeftOver {
			if err := c.place.Remove(ctx, name); err != nil {
				return err
			}
		}
	}
	return nil
}
