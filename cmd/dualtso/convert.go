package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dualtso/dualtso/convert"
	"github.com/dualtso/dualtso/internal/report"
	"github.com/dualtso/dualtso/parser"
)

func convertCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "convert FILE...",
		Short: "Print an .rmm model as .tso",
		Long: `Print a model in Memorax's .rmm format as .tso, with its names, labels and
comments. The result has the same verdict under every memory model, and under
--param. A file named - is an .rmm model on standard input.

Exit codes: 0 done, 2 bad input or usage.`,
		Example: "  dualtso convert lock.rmm > lock.tso",
		PreRun:  func(*cobra.Command, []string) { s.piped = parser.RMM },
	}
	s.fileCommand(cmd, func(ctx context.Context, file string) (report.Report, exitCode, error) {
		text, err := abandonable(ctx, s.maxMemory, func() (string, error) {
			in, err := s.parse(file)
			if err != nil {
				return "", err
			}
			return convert.ToTSO(in.tree)
		})
		return report.Product(file, "converted", text), exitHolds, err
	})
	cmd.Flags().Lookup("format").Usage = "read files as this format (default: by extension; rmm for -)"
	return withoutSearch(cmd, "define")
}
