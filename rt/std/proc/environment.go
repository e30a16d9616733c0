package proc

import (
	"net/url"
	"os"
	"slices"
	"strings"
)

// environment is that of a child. WO_DATA stays, less its passwords: without it, a
// child that has tables would make a store of its own in silence.
func environment() []string {
	if where := os.Getenv("WO_DATA"); strings.Contains(where, "://") {
		return append(os.Environ(), "WO_DATA="+withoutPasswords(where)) // the last of a name counts
	}
	return os.Environ()
}

// withoutPasswords takes a URL of libpq's, which net/url refuses if it lists several hosts.
func withoutPasswords(where string) string {
	scheme, rest, _ := strings.Cut(where, "://")
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		if strings.ContainsAny(rest[:at], "@/?#") {
			return scheme + "://@@" // any part may be the password; no store opens at this URL either
		}
		user, _, _ := strings.Cut(rest[:at], ":")
		rest = user + rest[at:]
	}
	rest, query, _ := strings.Cut(rest, "?")
	settings := slices.DeleteFunc(strings.Split(query, "&"), func(setting string) bool {
		key, _, _ := strings.Cut(setting, "=")
		key, _ = url.QueryUnescape(key)
		return strings.HasSuffix(key, "password") // sslpassword too
	})
	return scheme + "://" + strings.TrimSuffix(rest+"?"+strings.Join(settings, "&"), "?")
}
