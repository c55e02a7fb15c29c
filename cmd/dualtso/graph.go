package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dualtso/dualtso/internal/dot"
	"github.com/dualtso/dualtso/internal/report"
)

func graphCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "graph FILE...",
		Short: "Print the automaton of each process in Graphviz's DOT language",
		Long: `Print each process as it is verified, with procedures inlined and constants
folded. An arrow makes at most one memory access or runs one atomic block, and
[c] is a condition for taking it. A file named - is standard input.

Exit codes: 0 done, 2 bad input or usage.`,
		Example: "  dualtso graph examples/peterson.tso | dot -Tsvg > peterson.svg",
		PreRun:  func(*cobra.Command, []string) { s.needsNoProperty = true },
	}
	return withoutSearch(s.fileCommand(cmd, func(ctx context.Context, file string) (report.Report, exitCode, error) {
		prog, err := s.load(ctx, file)
		if err != nil {
			return nil, exitError, err
		}
		text, err := abandonable(ctx, s.maxMemory, func() (string, error) { return dot.Draw(prog), nil })
		return report.Product(file, "drawn", text), exitHolds, err
	}))
}
