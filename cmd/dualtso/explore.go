package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/dualtso/dualtso/internal/outfile"
	"github.com/dualtso/dualtso/internal/report"
	"github.com/dualtso/dualtso/stateless"
)

func exploreCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explore FILE...",
		Short: "Check every execution of a program that ends, also under release-acquire",
		Long: `Enumerate the execution graphs of a program, each once, in memory that does not
grow with their number. The program must end, or its loops must only wait;
bound any others with --unroll. If a bound cuts anything off, the verdict is
never "safe". A file named - is standard input.

Exit codes: 0 safe, 1 unsafe, 2 bad input or usage, 3 unknown.`,
		Example: `  dualtso explore --model ra examples/mp.tso
  dualtso explore --unroll 2 -D FENCE=false --dot bug.dot examples/peterson.tso
  dualtso explore --estimate -D N=6 bench/programs/fib_bench.tso`,
	}
	var opts stateless.Options
	var dot string
	flags := cmd.Flags()
	addChoice(cmd, choice[stateless.Model]{&opts.Model, []stateless.Model{stateless.SC, stateless.TSO, stateless.PSO, stateless.RA}}, "model", "memory model")
	addChoice(cmd, choice[stateless.Equivalence]{&opts.Equivalence, []stateless.Equivalence{stateless.ReadsFrom, stateless.Coherence}},
		"equivalence", "tell executions apart by reads-from, or also by coherence (default: rf under ra, else co)")
	flags.BoolVar(&opts.NoReductions, "no-reductions", false, "use no symmetry, commuting additions or helping steps")
	flags.IntVar(&opts.Unroll, "unroll", 0, "let a loop start at most `N` rounds in a row (default: no bound)")
	flags.IntVar(&opts.Bound.Limit, "context-bound", 0, "under sc, allow at most `N` preemptions (default: no bound)")
	flags.IntVar(&opts.Bound.Limit, "round-bound", 0, "under sc, allow at most `N` round-robin rounds (default: no bound)")
	flags.BoolVar(&opts.EstimateOnly, "estimate", false, "only estimate the number of executions and the time")
	flags.StringVar(&dot, "dot", "", "write a failing execution to `FILE` as a Graphviz graph")

	cmd.PreRunE = func(_ *cobra.Command, files []string) error {
		switch contexts, rounds := flags.Changed("context-bound"), flags.Changed("round-bound"); {
		case contexts && rounds:
			return errors.New("give --context-bound or --round-bound, not both")
		case flags.Changed("unroll") && opts.Unroll < 1:
			return errors.New("--unroll must be at least 1")
		case dot != "" && len(files) > 1:
			return errors.New("--dot takes one program")
		case contexts:
			opts.Bound.Kind = stateless.Preemptions
		case rounds:
			opts.Bound.Kind = stateless.Rounds
		}
		if dot != "" {
			if err := checkOutput(dot, files); err != nil {
				return fmt.Errorf("cannot write the graph to %s: %w", dot, err)
			}
		}
		return opts.Check()
	}
	return s.fileCommand(cmd, func(ctx context.Context, file string) (report.Report, exitCode, error) {
		prog, err := s.load(ctx, file)
		if err != nil {
			return nil, exitError, err
		}
		opts.Jobs, opts.MaxMemory = s.jobs, uint64(s.maxMemory)
		if hasStatusLine() {
			opts.Progress = func(stats stateless.Statistics) {
				s.console.status(stats.Elapsed, report.ExplorationProgress(styleOf(os.Stderr), file, stats))
			}
		}
		result, err := stateless.Explore(ctx, prog, opts)
		if err == nil && dot != "" && result.Execution != nil {
			err = outfile.Write(dot, []byte(report.DOT(prog, result.Execution)))
		}
		if err != nil {
			return nil, exitError, err
		}
		return report.Exploration(file, prog, opts.Model, result), verdictCodes[result.Verdict], nil
	})
}
