package disk

import "wo/rt/db/vfs"

// resume readies a store for commits, and returns its mark, which no longer says that it is closed.
func (d *Dir) resume(layout *Layout, logs []vfs.File) (*markFile, error) {
	if !layout.fresh {
		if err := d.repair(layout, logs); err != nil {
			return nil, err
		}
	}
	f, err := d.openMark(vfs.Update)
	if err != nil {
		return nil, err
	}
	if err := f.write(layout.mark(false)); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// repair finishes what a process that died may have left: it drops an unfinished
// write, and syncs all that was read, because the program is about to act on it.
func (d *Dir) repair(layout *Layout, logs []vfs.File) error {
	for i, log := range layout.Logs {
		if err := repairLog(logs[i], log); err != nil {
			return err
		}
	}
	if err := d.handle.Sync(); err != nil {
		return err
	}
	return d.removeBefore(layout.Snapshot.Number)
}

func repairLog(f vfs.File, log File) error {
	if err := f.Truncate(log.Size); err != nil {
		return err
	}
	// After a failed sync, Linux keeps serving pages that it will never write.
	// Only the last frame can be in that state, and writing it again cures it.
	last := make([]byte, log.Size-log.synced)
	if _, err := f.ReadAt(last, log.synced); err != nil {
		return err
	}
	if _, err := f.WriteAt(last, log.synced); err != nil {
		return err
	}
	return f.Sync()
}
