package rt

import (
	"sync/atomic"
	"time"
)

// An alarm alerts a task that is running steps. Most steps are over long before it is due,
// so it is not stopped but left to the next, for which it merely rings early.
type alarm struct {
	timer *time.Timer
	isSet atomic.Bool // to ring within longHold
	task  atomic.Pointer[Task]
}

// borrowAlarm returns an alarm that alerts t within patience, which is longHold at most.
func (t *Task) borrowAlarm(patience time.Duration) *alarm {
	a, ok := t.Process.alarms.Get().(*alarm)
	if !ok {
		a = new(alarm)
	}
	if a.task.Store(t); !a.isSet.Load() || patience < longHold {
		a.set(patience)
	}
	return a
}

func (a *alarm) set(patience time.Duration) {
	if a.isSet.Store(true); a.timer == nil {
		a.timer = time.AfterFunc(patience, a.ring)
	} else {
		a.timer.Reset(patience)
	}
}

func (a *alarm) ring() {
	a.isSet.Store(false)
	if t := a.task.Load(); t != nil {
		t.alert()
	}
}

func (a *alarm) giveBack() { a.task.Swap(nil).Process.alarms.Put(a) }
