//go:build !linux

package main

import (
	"os"
	"time"

	"github.com/dualtso/dualtso/internal/bytesize"
)

// start runs p and returns the moment at which it began. Memory is limited and measured only on
// Linux.
func (p process) start(output *os.File) (*os.Process, time.Time, error) {
	started := time.Now()
	attributes := os.ProcAttr{Files: []*os.File{os.Stdin, output, output}}
	child, err := os.StartProcess(p.path, append([]string{p.path}, p.arguments...), &attributes)
	return child, started, err
}

func peakMemory(*os.ProcessState) bytesize.Size { return 0 }
