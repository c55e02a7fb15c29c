package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/internal/report"
	"github.com/dualtso/dualtso/parser"
	"github.com/dualtso/dualtso/verify"
)

// session is one run of one command over its files.
type session struct {
	commonFlags
	console console
	page    pageFile
	exit    exitCode
	// suite says that the files are litmus tests: many and small, in folders, and run in parallel.
	suite bool
	// piped is the format of standard input, unless --format gives another.
	piped parser.Format
	// needsNoProperty says that the command has a question of its own.
	needsNoProperty bool
}

// analysis answers for one file. Its context ends at the file's time limit and on an interrupt.
type analysis func(ctx context.Context, file string) (report.Report, exitCode, error)

// fileCommand completes cmd with the common flags and makes it run analyse on each argument.
func (s *session) fileCommand(cmd *cobra.Command, analyse analysis) *cobra.Command {
	s.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		switch {
		case len(files) == 0:
			return errors.New("no file given; use - for standard input")
		case s.timeout < 0 || s.jobs < 0:
			return errors.New("--timeout and --jobs must not be negative")
		case !cmd.Flags().Changed("max-memory"):
			s.maxMemory = defaultMaxMemory()
		}
		if err := s.page.prepare(files); err != nil {
			return err
		}
		tuneCollector(s.maxMemory)
		s.console.json = s.json
		s.eachFile(s.inputs(files), analyse)
		s.writePage()
		return nil
	}
	return cmd
}

// answer is the outcome for one input.
type answer struct {
	report report.Report
	code   exitCode
}

// eachFile prints the answers in order, and stops early only if they cannot be written.
func (s *session) eachFile(inputs []input, analyse analysis) {
	ctx, abandon := context.WithCancel(interruptible())
	defer abandon()
	var taken atomic.Int64
	var printing sync.Mutex
	answers, printed := make([]answer, len(inputs)), 0
	// Whoever has the answer that is due prints it, so no worker waits for another's file.
	deliver := func(i int, a answer) (more bool) {
		printing.Lock()
		defer printing.Unlock()
		for answers[i] = a; printed < len(answers) && answers[printed].report != nil; printed++ {
			due := answers[printed]
			s.exit, answers[printed] = s.exit.combine(due.code), answer{}
			s.page.add(due.report)
			if err := s.console.print(due.report, due.code == exitError); err != nil {
				fmt.Fprintln(os.Stderr, "dualtso:", err)
				s.exit, printed = exitError, len(answers)
				abandon()
			}
		}
		return printed < len(answers)
	}
	work := func() {
		for i := int(taken.Add(1)) - 1; i < len(inputs); i = int(taken.Add(1)) - 1 {
			result, code := s.oneFile(ctx, inputs[i], analyse)
			if !deliver(i, answer{result, code}) {
				return
			}
			if code == exitUnknown && i+1 < len(inputs) && ctx.Err() == nil {
				// What an abandoned search held must not count against the next file.
				debug.FreeOSMemory()
			}
		}
	}
	var workers sync.WaitGroup
	if cores := runtime.GOMAXPROCS(0); s.suite {
		for range min(cmp.Or(s.jobs, cores), cores, len(inputs)) - 1 {
			workers.Go(work)
		}
	}
	work()
	workers.Wait()
}

func (s *session) oneFile(ctx context.Context, in input, analyse analysis) (report.Report, exitCode) {
	file := in.file
	if in.err != nil {
		return report.Failure(file, in.err), exitError
	}
	if ctx.Err() != nil {
		return report.Unread(file, context.Cause(ctx)), exitUnknown
	}
	if s.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, s.timeout, fmt.Errorf("time limit of %v reached", s.timeout))
		defer cancel()
	}
	result, code, err := analyse(ctx, file)
	switch {
	case err == nil:
		return result, code
	case errors.Is(err, context.Cause(ctx)), errors.Is(err, meter.ErrMemory):
		return report.Unread(file, err), exitUnknown
	}
	return report.Failure(file, err), exitError
}

// options returns what the common flags say about a search of file.
func (s *session) options(file string) verify.Options {
	return verify.Options{Model: s.model, Jobs: s.jobs, MaxMemory: uint64(s.maxMemory), Progress: s.console.progress(file)}
}

// interruptible returns a context that ends at the first signal. A second one kills the process.
func interruptible() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		signal.Stop(signals)
		cancel(errors.New("interrupted"))
	}()
	return ctx
}
