package rt

// Commit is commit. It returns once the task's writes so far are on disk.
func Commit(t *Task, at Site) {
	t.RefuseInTransaction(at)
	t.Outward(at)
}
