package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dualtso/dualtso/internal/report"
	"github.com/dualtso/dualtso/litmus"
	"github.com/dualtso/dualtso/parser"
)

func litmusCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "litmus FILE|FOLDER...",
		Short: "List the final states of litmus tests, in the layout of herd7",
		Long: `List every final state of an X86 or X86_64 litmus test, and say whether its
condition holds in none, some or all of them. For a .tso program, also mark the
states that sequential consistency does not allow.

A folder stands for the .litmus files under it, and - for a litmus test on
standard input. Files run in parallel, and their output stays in order.

Exit codes: 0 every test ran, whatever it observed; 2 bad input or usage;
3 unknown.`,
		Example: `  dualtso litmus examples/litmus
  dualtso litmus --model sc examples/litmus/sb.litmus
  dualtso litmus examples/sb.tso`,
		PreRun: func(*cobra.Command, []string) { s.suite, s.piped = true, parser.Litmus },
	}
	return s.fileCommand(cmd, func(ctx context.Context, file string) (report.Report, exitCode, error) {
		prog, err := s.load(ctx, file)
		if err != nil {
			return nil, exitError, err
		}
		format, _ := s.formatOf(file)
		result, err := litmus.Run(ctx, prog, litmus.Options{Model: s.model, CompareSC: format != parser.Litmus, MaxMemory: uint64(s.maxMemory)})
		if err != nil {
			return nil, exitError, err
		}
		code := exitHolds
		if result.Observation == litmus.Unknown {
			code = exitUnknown
		}
		return report.FinalStates(file, prog.Question, s.model, result), code, nil
	})
}
