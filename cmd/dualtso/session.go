package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/dualtso/dualtso/internal/report"
	"github.com/dualtso/dualtso/verify"
)

// session is one run of one command over its files.
type session struct {
	commonFlags
	console console
	exit    exitCode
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
		tuneCollector(s.maxMemory)
		s.console.json = s.json
		s.eachFile(files, analyse)
		return nil
	}
	return cmd
}

// eachFile stops early only if the results cannot be written.
func (s *session) eachFile(files []string, analyse analysis) {
	ctx := interruptible()
	for i, file := range files {
		result, code := s.oneFile(ctx, file, analyse)
		s.exit = s.exit.combine(code)
		if err := s.console.print(result, code == exitError); err != nil {
			fmt.Fprintln(os.Stderr, "dualtso:", err)
			s.exit = exitError
			return
		}
		if code == exitUnknown && i+1 < len(files) && ctx.Err() == nil {
			// What an abandoned search held must not count against the next file.
			debug.FreeOSMemory()
		}
	}
}

func (s *session) oneFile(ctx context.Context, file string, analyse analysis) (report.Report, exitCode) {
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
	case errors.Is(err, context.Cause(ctx)):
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
