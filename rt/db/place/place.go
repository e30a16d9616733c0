// Package place turns where a store is said to be, a directory or a PostgreSQL URL, into its journal.
package place

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"wo/rt/db/guest"
	"wo/rt/db/journal"
)

// A Cluster is a journal that several programs run on.
type Cluster interface {
	journal.Remote
	// Dismiss has the running programs stop, and waits until they have. It fails with
	// [journal.ErrGone], and leaves them alone, if the schema may have changed since the last Read.
	Dismiss(why error) error
	// Enrol has this process count as a program that has been running since a commit.
	Enrol(since journal.Position, dismissed func(why string)) error
}

// A Driver opens the stores at URLs.
type Driver interface {
	Visit(url string) (journal.Journal, error)
	// Join creates the store if there is none. report is told of outages.
	Join(url string, report func(message string)) (Cluster, error)
}

// Postgres is nil unless package postgres is linked in.
var Postgres Driver

// ErrNoDriver refuses a URL.
var ErrNoDriver = errors.New("this program is built without PostgreSQL; add `postgres = true` under `[store]` in wo.toml, and build it again")

// IsURL reports whether a place is no directory. A mistyped URL counts, and so do libpq's settings,
// `host=db user=shop`: either may hold a password, and rows must not go to a directory of that name.
func IsURL(where string) bool {
	settings := strings.FieldsFunc(strings.ToLower(where), func(r rune) bool { return r == ' ' || r == ';' })
	return strings.Contains(where, "://") || slices.ContainsFunc(settings, func(setting string) bool {
		end := strings.IndexAny(setting, "=:")
		return slices.Contains([]string{"postgres:", "postgresql:", "host=", "dbname=", "password="}, setting[:end+1])
	})
}

// Check refuses a URL that is not PostgreSQL's, or in which a password could pass for something else.
func Check(url string) error {
	scheme, rest, found := strings.Cut(url, "://")
	if !found || scheme != "postgres" && scheme != "postgresql" {
		return errors.New("a store is in a directory, or at a URL that starts with postgres://")
	}
	if at := strings.LastIndexByte(rest, '@'); at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return errors.New("the store's URL is ambiguous; in a name or a password, write @ as %40, / as %2F, ? as %3F and # as %23")
	}
	return nil
}

// Name returns a place as messages are to show it: a URL without its password and settings.
func Name(where string) string {
	if !IsURL(where) {
		return where
	} else if Check(where) != nil {
		return "the URL"
	}
	scheme, rest, _ := strings.Cut(where, "://")
	if credentials, server, found := strings.Cut(rest, "@"); found {
		user, _, _ := strings.Cut(credentials, ":")
		rest = user + "@" + server
	}
	rest, query, _ := strings.Cut(rest, "?")
	if settings, _ := url.ParseQuery(query); settings.Has("store") {
		rest += "?store=" + settings.Get("store")
	}
	return scheme + "://" + rest
}

// Open returns the journal of a store for a tool, and the store's name. It changes nothing there.
func Open(where string) (j journal.Journal, name string, err error) {
	if !IsURL(where) {
		j, err := guest.Open(where)
		if err != nil {
			return nil, "", err
		}
		return j, j.Path(), nil
	}
	if Postgres == nil {
		return nil, "", fmt.Errorf("cannot open %s: %w", Name(where), ErrNoDriver)
	}
	j, err = Postgres.Visit(where)
	return j, Name(where), err
}
