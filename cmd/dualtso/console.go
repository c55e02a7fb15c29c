package main

import (
	"fmt"
	"os"
	"time"

	"github.com/fatih/color"
	"golang.org/x/term"

	"github.com/dualtso/dualtso/internal/report"
	"github.com/dualtso/dualtso/verify"
)

const (
	pipeWidth   = 100         // of text that does not go to a terminal
	statusAfter = time.Second // a shorter run shows no status line
	eraseLine   = "\r\x1b[K"
)

// console sends results to standard output, and errors and progress to standard error.
type console struct {
	json        bool
	statusShown bool
}

func styleOf(stream *os.File) report.Style {
	width, _, err := term.GetSize(int(stream.Fd()))
	if err != nil || width == 0 {
		return report.Style{Width: pipeWidth}
	}
	return report.Style{Width: width, Color: !color.NoColor}
}

func (c *console) eraseStatus() {
	if c.statusShown {
		fmt.Fprint(os.Stderr, eraseLine)
		c.statusShown = false
	}
}

// remark prints a report on standard error.
func (c *console) remark(r report.Report) {
	c.eraseStatus()
	fmt.Fprint(os.Stderr, r.Text(styleOf(os.Stderr)))
}

func (c *console) print(r report.Report, failed bool) error {
	if c.eraseStatus(); failed {
		c.remark(r)
	}
	var text string
	var err error
	switch {
	case c.json:
		text, err = report.JSON(r)
	case !failed:
		text = r.Text(styleOf(os.Stdout))
	}
	if err == nil {
		_, err = os.Stdout.WriteString(text)
	}
	return err
}

// progress returns the callback that keeps the status line, or nil if there is nowhere to show one.
// It needs no lock, because a search makes no call after it has returned.
func (c *console) progress(file string) func(verify.Statistics) {
	if !hasStatusLine() {
		return nil
	}
	return func(stats verify.Statistics) {
		c.status(stats.Elapsed, report.Progress(styleOf(os.Stderr), file, stats))
	}
}

func hasStatusLine() bool { return term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb" }

func (c *console) status(elapsed time.Duration, line string) {
	if elapsed >= statusAfter {
		c.statusShown = true
		fmt.Fprint(os.Stderr, eraseLine+line)
	}
}
