package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dualtso/dualtso/internal/report"
	"github.com/dualtso/dualtso/verify"
)

func verifyCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify FILE...",
		Short: "Prove a program safe, or show a run that breaks it",
		Long: `Decide whether a program can break one of its properties. "safe" covers runs of
any length and store buffers of any size. "unsafe" comes with a run that has
been replayed step by step. A file named - is standard input.

Exit codes: 0 safe, 1 unsafe, 2 bad input or usage, 3 unknown.`,
		Example: `  dualtso verify examples/dekker.tso
  dualtso verify -D FENCE=false examples/dekker.tso
  dualtso verify --param examples/param/test_and_set.tso
  dualtso verify --json --timeout 30s examples/*.tso`,
	}
	engine := verify.Auto
	engines := []verify.Engine{verify.Auto, verify.Dual, verify.Store, verify.Single}
	addChoice(cmd, choice[verify.Engine]{&engine, engines}, "engine", "search to run")
	param := cmd.Flags().Bool("param", false, "decide safety for any number of anonymous copies")

	return s.fileCommand(cmd, func(ctx context.Context, file string) (report.Report, exitCode, error) {
		prog, err := s.load(ctx, file)
		if err != nil {
			return nil, exitError, err
		}
		options := s.options(file)
		options.Engine, options.Param = engine, *param
		result, err := verify.Verify(ctx, prog, options)
		if err != nil {
			return nil, exitError, err
		}
		codes := [...]exitCode{verify.Unknown: exitUnknown, verify.Safe: exitHolds, verify.Unsafe: exitBroken}
		return report.Verification(file, options, result), codes[result.Verdict], nil
	})
}
