//go:build !linux

package pgtest

import "time"

type alarm struct{}

func newAlarm() (alarm, error) { return alarm{}, nil }
func (alarm) Close() error     { return nil }

func (alarm) sleepUntil(due time.Time) error {
	time.Sleep(time.Until(due))
	return nil
}
