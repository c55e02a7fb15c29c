package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dualtso/dualtso/internal/report"
	"github.com/dualtso/dualtso/verify"
)

func crosscheckCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "crosscheck FILE...",
		Short: "Run every engine on a program and compare their verdicts",
		Long: `Run the dual, store and single engines, each on its own formulation of the
memory model, and compare their verdicts. A disagreement is a bug in dualtso.
A file named - is standard input.

Exit codes: 0 agree (on safe or on unsafe), 1 disagree, 2 bad input or usage,
3 fewer than two engines answered.`,
		Example: "  dualtso crosscheck --timeout 10s examples/dekker.tso",
	}
	return s.fileCommand(cmd, func(ctx context.Context, file string) (report.Report, exitCode, error) {
		prog, err := s.load(ctx, file)
		if err != nil {
			return nil, exitError, err
		}
		comparison, err := verify.Crosscheck(ctx, prog, s.options(file))
		if err != nil {
			return nil, exitError, err
		}
		codes := [...]exitCode{verify.Undecided: exitUnknown, verify.Agree: exitHolds, verify.Disagree: exitBroken}
		return report.Comparison(file, s.model, comparison), codes[comparison.Agreement], nil
	})
}
