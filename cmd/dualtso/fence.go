package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dualtso/dualtso/fencing"
	"github.com/dualtso/dualtso/internal/report"
	"github.com/dualtso/dualtso/internal/rewrite"
)

// fenceFlags are the flags that only fence has.
type fenceFlags struct {
	fencing.Options
	param, diff, write bool
}

func fenceCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fence FILE...",
		Short: "Find the fewest fences that make a program safe",
		Long: `Find one cheapest set of fences that makes a program safe. The set is proved
sufficient and proved minimum, and each fence comes with the two accesses that it
keeps in order. A file named - is standard input.

Exit codes: 0 fixed or already safe, 1 unfixable, 2 bad input or usage, 3 unknown.`,
		Example: `  dualtso fence -D FENCE=false examples/dekker.tso
  dualtso fence --at writes --all lock.rmm
  dualtso fence --avoid 12-20 --cost 31=5 --write lock.tso`,
	}
	var f fenceFlags
	flags := cmd.Flags()
	flags.SortFlags = false
	addChoice(cmd, choice[fencing.Positions]{&f.At, []fencing.Positions{fencing.Anywhere, fencing.Writes}}, "at", "where a fence may go")
	flags.BoolVar(&f.All, "all", false, "list every inclusion-minimal set")
	flags.BoolVar(&f.param, "param", false, "fence for any number of anonymous copies")
	flags.Func("cost", "make a fence on these lines cost N instead of 1: `LINES=N`, such as 12=5 or 12-20=5", f.addCost)
	flags.Func("avoid", "put no fence on these `LINES`, such as 12 or 12-20", func(lines string) error { return f.addPrice(lines, fencing.RuledOut) })
	flags.BoolVar(&f.Runs, "explain", false, "show the run that appears without each fence")
	flags.BoolVar(&f.Removable, "removable", true, "check which of the program's own fences can be removed")
	flags.BoolVar(&f.diff, "diff", false, "print a patch, and the report on standard error")
	flags.BoolVar(&f.write, "write", false, "add the fences to the file, after verifying the result")
	s.page.register(cmd)
	cmd.PreRunE = func(_ *cobra.Command, files []string) error {
		if f.write && slices.Contains(files, standardInput) {
			return errors.New("--write needs a file; use --diff with standard input")
		}
		return nil
	}
	return s.fileCommand(cmd, func(ctx context.Context, file string) (report.Report, exitCode, error) { return s.fence(ctx, file, f) })
}

func (f *fenceFlags) addCost(text string) error {
	lines, number, _ := strings.Cut(text, "=")
	cost, err := strconv.Atoi(number)
	if err != nil || cost < 1 || cost > fencing.MaxPrice {
		return fmt.Errorf("expected LINES=N, with N from 1 to %d", fencing.MaxPrice)
	}
	return f.addPrice(lines, cost)
}

func (f *fenceFlags) addPrice(lines string, cost int) error {
	for item := range strings.SplitSeq(lines, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(from)
		last, lastErr := strconv.Atoi(to)
		if cmp.Or(firstErr, lastErr) != nil || first < 1 || last < first {
			return errors.New("expected lines such as 12, 12-20 or 12,15-20")
		}
		f.Prices = append(f.Prices, fencing.Price{First: first, Last: last, Cost: cost})
	}
	return nil
}

func (s *session) fence(ctx context.Context, file string, f fenceFlags) (report.Report, exitCode, error) {
	in, err := abandonable(ctx, s.maxMemory, func() (parsedFile, error) { return s.parse(file) })
	if err != nil {
		return nil, exitError, err
	}
	f.Verify, f.Defines = s.options(file), s.defines
	f.Verify.Param = f.param
	// The page shows the run without each fence, whether or not the text is to.
	search := f.Options
	search.Runs = f.Runs || s.page.wanted()
	result, err := fencing.Find(ctx, in.tree, search)
	var edit report.Edit
	if err == nil && result.Verdict == fencing.Fixed && (f.diff || f.write) {
		if edit, err = f.edit(ctx, file, in, result.Fences); errors.Is(err, fencing.ErrUnproved) {
			result.Verdict, result.Reason, err = fencing.Unknown, err.Error(), nil
		}
	}
	if err != nil {
		return nil, exitError, err
	}
	answer := report.Fencing(file, f.Options, result, edit)
	if f.diff && !s.json {
		s.console.remark(answer)
		answer = report.Patch{Diff: edit.Patch, Of: answer}
	}
	codes := [...]exitCode{fencing.Unknown: exitUnknown, fencing.Safe: exitHolds, fencing.Fixed: exitHolds, fencing.Unfixable: exitBroken}
	return answer, codes[result.Verdict], nil
}

func (f *fenceFlags) edit(ctx context.Context, file string, in parsedFile, fences []fencing.Fence) (edit report.Edit, err error) {
	text, err := fencing.Apply(ctx, in.tree, fences, f.Options)
	if err != nil {
		return edit, err
	}
	change, err := rewrite.New(file, in.data, in.tree.Source.Text, text)
	if err != nil {
		return edit, err
	}
	if f.diff {
		edit.Patch = change.Patch()
	}
	if edit.Written = f.write; f.write {
		if err := change.Write(); err != nil {
			return edit, fmt.Errorf("cannot write it: %w", err)
		}
	}
	return edit, nil
}
