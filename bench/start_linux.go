package main

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/dualtso/dualtso/internal/bytesize"
)

// launcher forks a process, prints its id and exits. That process waits for a line on descriptor 3
// and then becomes the program, with its output on descriptor 4.
const launcher = `{ read -r go <&3 && exec "$@" 3<&- 4>&-; } >&4 2>&4 & echo $!`

// start runs p and returns the moment at which it began.
//
// Linux starts a process's peak memory at that of the one it was forked from, and this harness is
// larger than a short run of dualtso. So a shell, which is tiny, does the fork, and the harness
// adopts the orphan. Holding it at a gate keeps the shell off the clock and leaves time to set the
// memory limit.
func (p process) start(output *os.File) (child *os.Process, started time.Time, err error) {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return nil, started, fmt.Errorf("adopting orphans: %w", err)
	}
	gate, opener, err := os.Pipe()
	if err != nil {
		return nil, started, err
	}
	defer gate.Close()
	defer opener.Close()

	shell := exec.Command("sh", append([]string{"-c", launcher, "sh", p.path}, p.arguments...)...)
	shell.ExtraFiles = []*os.File{gate, output}
	printed, err := shell.Output()
	if err != nil {
		return nil, started, err
	}
	pid, err := strconv.Atoi(strings.TrimSpace(string(printed)))
	if err != nil {
		return nil, started, err
	}
	if p.memory > 0 {
		limit := unix.Rlimit{Cur: uint64(p.memory), Max: uint64(p.memory)}
		if err := unix.Prlimit(pid, unix.RLIMIT_AS, &limit, nil); err != nil {
			return nil, started, fmt.Errorf("limiting memory: %w", err)
		}
	}
	if child, err = os.FindProcess(pid); err != nil {
		return nil, started, err
	}
	started = time.Now()
	_, err = opener.WriteString("\n")
	return child, started, err
}

func peakMemory(state *os.ProcessState) bytesize.Size {
	return bytesize.Size(state.SysUsage().(*syscall.Rusage).Maxrss) * bytesize.KiB
}
