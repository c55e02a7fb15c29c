package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dualtso/dualtso/internal/report"
	"github.com/dualtso/dualtso/termination"
)

func terminatesCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "terminates FILE...",
		Short: "Prove that a program cannot hang, or show a run that does",
		Long: `Decide whether every run of a program is finite. A process that waits for good
counts as ended. The proof needs no states, so it copes with unbounded integers
and hundreds of processes.

With --fair, decide whether a process can wait or loop for ever although every
process gets its turn and every buffer drains. This needs a finite-state
program. If it has lines such as "progress P@trying -> critical", those are
checked instead.

"diverges" comes with a run that has been replayed step by step. Safety
properties are ignored. A file named - is standard input.

Exit codes: 0 terminates, 1 diverges, 2 bad input or usage, 3 unknown.`,
		Example: `  dualtso terminates -D N=100 examples/termination/producer_consumer.tso
  dualtso terminates --fair -D FENCE=false examples/lost_wakeup.tso
  dualtso terminates --fair examples/termination/test_and_set.tso`,
	}
	cmd.PreRun = func(*cobra.Command, []string) { s.needsNoProperty = true }
	fair := cmd.Flags().Bool("fair", false, "look for deadlocks, livelocks and starvation under fair scheduling")
	s.page.register(cmd)

	return s.fileCommand(cmd, func(ctx context.Context, file string) (report.Report, exitCode, error) {
		prog, err := s.load(ctx, file)
		if err != nil {
			return nil, exitError, err
		}
		common := s.options(file)
		options := termination.Options{Model: common.Model, Fair: *fair, MaxMemory: common.MaxMemory, Progress: common.Progress}
		result, err := termination.Check(ctx, prog, options)
		if err != nil {
			return nil, exitError, err
		}
		codes := [...]exitCode{termination.Unknown: exitUnknown, termination.Terminates: exitHolds, termination.Diverges: exitBroken}
		return report.Termination(file, prog, options, result), codes[result.Verdict], nil
	})
}
