package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/dualtso/dualtso/internal/outfile"
	"github.com/dualtso/dualtso/internal/report"
	"github.com/dualtso/dualtso/parser"
)

// pageFile gathers the answers for --report.
type pageFile struct {
	path    string
	reports []report.Report
}

func (p *pageFile) register(cmd *cobra.Command) {
	cmd.Flags().Func("report", "also write the answers to `FILE.html`, a page that steps through the run", func(path string) error {
		if p.path = path; path == "" || path == standardInput {
			return errors.New("expected the name of a file")
		}
		return nil
	})
	cobra.CheckErr(cmd.MarkFlagFilename("report", "html"))
}

func (p *pageFile) wanted() bool { return p.path != "" }

// prepare refuses a bad path before any search has begun.
func (p *pageFile) prepare(files []string) error {
	if !p.wanted() {
		return nil
	}
	if err := checkOutput(p.path, files); err != nil {
		return p.unwritable(err)
	}
	// Or else "| head" would end the process before it has written the page.
	signal.Ignore(syscall.SIGPIPE)
	return nil
}

func (p *pageFile) unwritable(err error) error {
	return fmt.Errorf("cannot write the report to %s: %w", p.path, err)
}

// checkOutput refuses a path that cannot be written, or whose writing would destroy a model.
func checkOutput(path string, files []string) error {
	inputs := make([]fs.FileInfo, len(files))
	for i, file := range files {
		inputs[i] = identity(file)
	}
	return outfile.CheckResult(path, inputs...)
}

func (p *pageFile) add(r report.Report) {
	if p.wanted() {
		p.reports = append(p.reports, r)
	}
}

// writePage covers errors and interrupted runs too, so that an older page never passes for this one.
func (s *session) writePage() {
	if !s.page.wanted() {
		return
	}
	formatOf := func(file string) parser.Format {
		format, _ := s.formatOf(file)
		return format
	}
	html, err := report.HTML(s.page.reports, report.Invocation{Generator: "dualtso " + version(), Defines: s.defines, FormatOf: formatOf})
	if err == nil {
		err = outfile.Write(s.page.path, []byte(html))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "dualtso:", oneLine(s.page.unwritable(err)))
		s.exit = exitError
	}
}
