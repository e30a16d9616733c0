//go:build unix

package proc

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// A keeper is a process that kills our children's groups if we are killed, which
// it learns from the end of its input. The kernel has no such service for groups.
type keeper struct{ input io.WriteCloser }

const keeperScript = `while read -r change group; do
	case $change in
	+) all="$all -$group " ;;
	-) case $all in *" -$group "*) all="${all%% -$group *}${all#* -$group }" ;; esac ;;
	esac
done
for group in $all; do kill -s KILL -- $group; done`

// start does nothing on a system without a shell, whose children then outlive a kill.
func (k *keeper) start() {
	if k.input != nil {
		return
	}
	cmd := exec.Command(shell, "-c", keeperScript)
	cmd.Dir, cmd.Env = "/", []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of what is sent to our group
	if input, err := cmd.StdinPipe(); err == nil && cmd.Start() == nil {
		k.input = input
		go cmd.Wait()
	}
}

func (k *keeper) add(g group)    { k.tell("+", g) }
func (k *keeper) remove(g group) { k.tell("-", g) }

func (k *keeper) tell(change string, g group) {
	if k.input != nil {
		fmt.Fprintln(k.input, change, g)
	}
}

func (k *keeper) stop() {
	if k.input != nil {
		k.input.Close()
	}
}
