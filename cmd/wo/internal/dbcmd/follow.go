package dbcmd

import (
	"context"
	"fmt"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"wo/cmd/wo/internal/archive"
	"wo/rt/db/journal"
	"wo/rt/db/place"
	"wo/rt/db/tools"
)

func newFollow() *cobra.Command {
	var keep string
	cmd := command("follow [-keep DURATION] DIR DEST", "Keep a copy with history in a directory or at s3://BUCKET/PREFIX", 2, 2, func(c call) error {
		f := archive.Follower{
			Open: func() (journal.Journal, error) {
				j, _, err := place.Open(c.Path)
				return j, err
			},
			Report: func(message string) { fmt.Fprintln(c.log, "wo:", message) },
		}
		var err error
		if f.Keep, err = parseKeep(keep); err != nil {
			return err
		}
		if f.Place, err = archive.At(c.operand); err != nil {
			return err
		}
		stop, release := signal.NotifyContext(c.ctx, syscall.SIGINT, syscall.SIGTERM)
		context.AfterFunc(stop, release) // so that a second signal ends it at once
		defer release()
		return f.Run(stop)
	})
	cmd.Flags().StringVar(&keep, "keep", "7d", "how far back a restore can go, as a `DURATION` such as 30d or 12h")
	return cmd
}

func parseKeep(text string) (time.Duration, error) {
	keep, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		keep = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || keep < time.Second {
		return 0, fmt.Errorf("-keep takes a duration of a second or more, such as 30d or 12h, and not %q", text)
	}
	return keep, nil
}

func newRestore() *cobra.Command {
	var at moment
	cmd := command("restore [-at TIME] DEST NEWDIR", "Make a store from what follow has kept, as of its end or a time", 2, 2, func(c call) error {
		kept, err := archive.At(c.Path)
		if err != nil {
			return err
		}
		var im *archive.Image
		summary, err := tools.Store{Path: c.operand}.Restore(func() (_ journal.Image, err error) {
			im, err = archive.Read(c.ctx, kept, at.Time)
			return im, err
		})
		if err != nil {
			return err
		}
		report := fmt.Sprintf("restored %s to %s, as of commit %d of %s", contents(summary), place.Name(c.operand), im.End.Commit, archive.Spell(im.End.Time))
		if im.Until != 0 {
			report += "\nthat is where the copy ends; it was last known to be up to date at " + archive.Spell(im.Until)
		}
		return c.say("%s", report)
	})
	cmd.Flags().Var(&at, "at", "restore the store as it was at this time, such as 2027-01-31T14:30:00Z")
	return cmd
}

// A moment is a flag whose empty value, as from an unset variable, is an error.
type moment struct{ Time *time.Time }

func (m *moment) String() string { return "" }
func (m *moment) Type() string   { return "TIME" }

func (m *moment) Set(text string) error {
	// RFC 3339 allows a space, which `date --rfc-3339` prints, and lower case.
	at, err := time.Parse(time.RFC3339, strings.ToUpper(strings.Replace(text, " ", "T", 1)))
	if err != nil {
		return fmt.Errorf("write it with its zone, as in %s", time.Now().Format(time.RFC3339))
	}
	m.Time = &at
	return nil
}
