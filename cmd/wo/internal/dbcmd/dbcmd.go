// Package dbcmd is `wo db`: the commands that inspect, copy and repair a data directory.
package dbcmd

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"wo/rt/db/place"
	"wo/rt/db/shape"
	"wo/rt/db/tools"
)

// New returns the `db` command, with more subcommands beside its own. Its errors
// call for exit status 2, unless they have an ExitCode method.
func New(more ...*cobra.Command) *cobra.Command {
	db := &cobra.Command{
		Use:   "db",
		Short: "Inspect, copy and repair a data directory",
		Long:  "These commands read the schema from the store, so all but plan need no source.\nOnly import, compact and drop need the program to be stopped.\nA postgres:// URL can stand for any DIR, and there compact needs no stop.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return fmt.Errorf("expected a command; see `%s -h`", cmd.CommandPath())
		},
	}
	db.AddCommand(
		command("info DIR", "Show the format version, last commit, tables, columns, row counts and sizes", 1, 1, info),
		command("check DIR", "Verify checksums and constraints; exit 1 names the damage", 1, 1, check),
		command("export DIR [TABLE]", "Write the rows to standard output as JSON Lines", 1, 2, export),
		command("import DIR", "Add the rows of an export from standard input, all or nothing", 1, 1, importRows),
		command("backup DIR DEST", "Make a consistent copy, also while the program runs", 2, 2, backup),
		newFollow(),
		newRestore(),
		command("salvage DIR DEST", "Copy every commit that precedes the damage", 2, 2, salvage),
		command("compact DIR", "Rewrite the files without deleted and overwritten values", 1, 1, compact),
		command("drop DIR TABLE[.COLUMN]", "Discard a table or a column", 2, 2, drop),
	)
	db.AddCommand(more...)
	return db
}

// A call is one run of a command.
type call struct {
	tools.Store
	operand string // what follows DIR, if anything
	in      io.Reader
	out     io.Writer
	log     io.Writer
	ctx     context.Context
}

func command(use, short string, least, most int, run func(call) error) *cobra.Command {
	return &cobra.Command{
		Use:                   use,
		Short:                 short,
		DisableFlagsInUseLine: true,
		SilenceUsage:          true,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < least || len(args) > most {
				return fmt.Errorf("usage: %s", cmd.UseLine())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			c := call{Store: tools.Store{Path: args[0]}, in: cmd.InOrStdin(), out: cmd.OutOrStdout(), log: cmd.ErrOrStderr(), ctx: cmd.Context()}
			if len(args) > 1 {
				c.operand = args[1]
			}
			if m := newMeter(cmd.ErrOrStderr(), c.out, cmd.Name()); m != nil {
				c.Progress, c.out = m.advance, m
				defer m.erase()
			}
			return run(c)
		},
	}
}

func info(c call) error {
	summary, err := c.Info()
	if err != nil {
		return err
	}
	w := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "format version %d\n", summary.Version)
	if last := summary.Last; summary.Version > 1 {
		fmt.Fprintf(w, "store %x, at commit %d of %s\n", summary.Identity, last.Commit, time.Unix(0, last.Time).UTC().Format(time.RFC3339))
	}
	for _, f := range summary.Files {
		fmt.Fprintf(w, "  %s\t%s\n", filepath.Base(f.Path), size(f.Bytes))
	}
	for _, name := range summary.Migrations {
		fmt.Fprintf(w, "migration %q has run\n", name)
	}
	for _, t := range shown(summary.Summary) {
		describeTable(w, t)
	}
	return w.Flush()
}

func describeTable(w io.Writer, t tools.TableSummary) {
	fmt.Fprintf(w, "\ntable %s: %s, %s, last id %d%s\n", t.Name, shape.Count(t.Rows, "row"), size(t.Bytes), t.LastID, past(t.Identity, ""))
	for i, column := range t.Columns {
		text := column.Spelling()
		if column.Unique {
			text += " @unique"
		}
		if column.OnDelete != shape.Restrict {
			text += " @" + string(column.OnDelete)
		}
		if column.Secret {
			text += " @secret"
		}
		fmt.Fprintf(w, "  %s\t%s%s\n", column.Name, text, past(column.Identity, ", with "+shape.Count(t.Values[i], "value")))
	}
	for _, key := range t.Uniques {
		fmt.Fprintf(w, "  unique: [%s]\n", strings.Join(key, ", "))
	}
	if t.Checked {
		fmt.Fprintln(w, "  has checks")
	}
}

// past says what earlier releases have left of a table or a column.
func past(id shape.Identity, ifDormant string) (text string) {
	if len(id.Former) > 0 {
		text += "; also known as " + strings.Join(id.Former, ", ")
	}
	if id.Dormant {
		text += "; dormant" + ifDormant
	}
	return text
}

// damaged is the verdict of a check, as opposed to a failure to make one.
type damaged struct{ error }

func (damaged) ExitCode() int { return 1 }

func check(c call) error {
	verdict, err := c.Check()
	if tools.IsDamage(err) {
		return damaged{err}
	} else if err != nil {
		return err
	}
	return c.say("ok: %s%s", contents(verdict.Summary), caveats(verdict))
}

// caveats gives a further line for each rule that a sound store is not known to keep.
func caveats(verdict *tools.Verdict) (report string) {
	for _, z := range verdict.Zeros {
		report += fmt.Sprintf("\n%s.%s is a required ref, and holds 0 in %s: %s",
			z.Table, z.Column, shape.Count(int64(len(z.IDs)), "row"), strings.Trim(fmt.Sprint(z.IDs), "[]"))
	}
	for _, t := range verdict.ByName() {
		if t.Checked {
			report += "\n" + t.Name + " has a @check, which only its program can run, and does at each start"
		}
	}
	return report
}

func export(c call) error { return c.Export(c.out, c.operand) }

func importRows(c call) error {
	done, err := c.Import(c.in)
	if err != nil {
		return fmt.Errorf("cannot import into %s: %w", place.Name(c.Path), err)
	}
	return c.say("imported %s%s", shape.Count(done.Added, "row"), caveats(done.Verdict))
}

func backup(c call) error {
	summary, err := c.Backup(c.operand)
	if err != nil {
		return err
	}
	return c.say("copied %s to %s", contents(summary), place.Name(c.operand))
}

func salvage(c call) error {
	result, err := c.Salvage(c.operand)
	if err != nil {
		return err
	}
	report := "no damage found; nothing was left behind"
	if d := result.Damage; result.Stopped {
		report = fmt.Sprintf("stopped at %s, offset %d: %s", d.Path, d.Offset, d.Cause)
	} else if d != nil {
		report = fmt.Sprintf("passed over %s, offset %d: %s\nevery commit in the logs was copied, but there may have been more", d.Path, d.Offset, d.Cause)
	}
	for _, f := range result.LeftBehind {
		report += fmt.Sprintf("\nleft behind: %s of %s", size(f.Bytes), f.Path)
	}
	if result.Flaw != nil {
		report += fmt.Sprintf("\nthe copy fails `wo db check`: %v; export it, mend the rows, and import them", result.Flaw)
	}
	return c.say("copied %s to %s\n%s", contents(result.Summary), place.Name(c.operand), report)
}

func compact(c call) error {
	before, after, err := c.Compact()
	if err != nil {
		return err
	}
	return c.say("compacted %s from %s to %s", place.Name(c.Path), size(before), size(after))
}

func drop(c call) error {
	rows, err := c.Drop(c.operand)
	if err != nil {
		return err
	}
	return c.say("dropped %s (%s)", c.operand, shape.Count(rows, "row"))
}

func (c call) say(format string, args ...any) error {
	_, err := fmt.Fprintf(c.out, format+"\n", args...)
	return err
}

func contents(s *tools.Summary) string {
	return shape.Count(s.Rows(), "row") + " in " + shape.Count(int64(len(shown(s))), "table")
}

// shown leaves out the tables of which only a last id is left.
func shown(s *tools.Summary) []tools.TableSummary {
	return slices.DeleteFunc(s.ByName(), func(t tools.TableSummary) bool { return t.Dropped() && t.Rows == 0 })
}

func size(bytes int64) string {
	switch {
	case bytes >= 1<<20:
		return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
	case bytes >= 1<<10:
		return fmt.Sprintf("%.1f KiB", float64(bytes)/(1<<10))
	}
	return shape.Count(bytes, "byte")
}
