package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dualtso/dualtso/format"
	"github.com/dualtso/dualtso/internal/report"
	"github.com/dualtso/dualtso/internal/rewrite"
	"github.com/dualtso/dualtso/parser"
)

func fmtCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fmt FILE...",
		Short: "Give .tso files the canonical layout",
		Long: `Print a .tso file in the canonical layout. Only white space and semicolons
change; every comment stays. A file named - is standard input.

Exit codes: 0 done, 1 --check found an unformatted file, 2 bad input or usage.`,
		Example: `  dualtso fmt examples/peterson.tso
  dualtso fmt --check examples/*.tso`,
	}
	write := cmd.Flags().BoolP("write", "w", false, "edit the files, and name those that changed")
	check := cmd.Flags().Bool("check", false, "name the files that would change, and exit with 1 if there is one")
	cmd.MarkFlagsMutuallyExclusive("write", "check")
	s.fileCommand(cmd, func(ctx context.Context, file string) (report.Report, exitCode, error) {
		if format, known := s.formatOf(file); known && format != parser.TSO {
			return nil, exitError, errors.New("only .tso files can be formatted; 'dualtso convert' turns .rmm into .tso")
		}
		if *write && file == standardInput {
			return nil, exitError, errors.New("--write cannot edit standard input")
		}
		in, err := abandonable(ctx, s.maxMemory, func() (parsedFile, error) { return s.parse(file) })
		if err != nil {
			return nil, exitError, err
		}
		text, err := abandonable(ctx, s.maxMemory, func() (string, error) { return format.Source(in.tree.Source) })
		if err != nil {
			return nil, exitError, err
		}
		layout := report.Unformatted
		if text == in.tree.Source.Text {
			layout = report.Formatted
		}
		switch {
		case !*write && !*check:
			return report.Product(file, string(layout), text), exitHolds, nil
		case layout == report.Formatted:
			return report.LayoutOf(file, layout), exitHolds, nil
		case *check:
			return report.LayoutOf(file, layout), exitBroken, nil
		}
		change, err := rewrite.New(file, in.data, in.tree.Source.Text, text)
		if err == nil {
			err = change.Write()
		}
		if err != nil {
			return nil, exitError, fmt.Errorf("cannot write it: %w", err)
		}
		return report.LayoutOf(file, report.Reformatted), exitHolds, nil
	})
	return withoutSearch(cmd, "define")
}
