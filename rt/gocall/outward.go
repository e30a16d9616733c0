package gocall

import "wo/rt"

// A Manner says how [Outward] is to make a call.
type Manner struct {
	Waits  bool // it ends a step even outside a job
	IsDeaf bool // it takes no context, and cannot call the program back
}

// Outward makes a call of Go that does more than compute, and that a job may reach.
// In a job every such call is a wait. The job leaves a deaf one behind at its deadline,
// since nothing could end it.
func Outward(t *rt.Task, manner Manner, at rt.Site, call func()) {
	job := t.Job()
	if job == nil && !manner.Waits {
		t.Outward(at)
		call()
		return
	}
	if t.Depart(at); job == nil || job.Timeout == 0 || !manner.IsDeaf {
		t.Wait(call)
		return
	}
	t.Wait(func() {
		ended := make(chan any, 1)
		go func() {
			defer func() { ended <- recover() }()
			call()
		}()
		select {
		case failure := <-ended:
			if failure != nil {
				panic(failure)
			}
		case <-job.Expiry():
		}
	})
}
