//go:build !linux

package pgtest

import "time"

func sleepUntil(due time.Time) { time.Sleep(time.Until(due)) }
