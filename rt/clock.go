package rt

import "time"

// Now is now: wall-clock milliseconds since 1970.
func Now() int64 { return time.Now().UnixMilli() }

// Millis converts a program's milliseconds, of which there may be more than a
// Duration can count. A century is as good as for ever, and a negative number is 0.
func Millis(ms int64) time.Duration {
	const century = 100 * 365 * 24 * time.Hour
	return time.Duration(min(max(ms, 0), century.Milliseconds())) * time.Millisecond
}
