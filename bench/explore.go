package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dualtso/dualtso/internal/report"
)

// exploration is a row of runs.tsv: a program at one size, and how to explore it.
type exploration struct {
	program, size, model, equivalence string
	reductions                        bool
	executions                        int64
}

func (e exploration) String() string {
	name := fmt.Sprintf("%s(%s) %s %s", e.program, e.size, e.model, e.equivalence)
	if e.reductions {
		name += " reduced"
	}
	return report.Escape(name)
}

func readExplorations(name string) (rows []exploration, err error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	for i, line := range strings.Split(strings.TrimSpace(string(data)), "\n")[1:] {
		var e exploration
		if _, err := fmt.Sscan(line, &e.program, &e.size, &e.model, &e.equivalence, &e.reductions, &e.executions); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, i+2, err)
		}
		rows = append(rows, e)
	}
	return rows, nil
}

// exploreBench sets dualtso explore against GenMC and Nidhugg. It needs a command of its own,
// because one program has several rows, and the peers read other files.
type exploreBench struct {
	folder, dualtso, genmc, nidhugg string
	limit                           time.Duration
	jobs                            int
	estimate                        bool
}

func exploreCommand() *cobra.Command {
	var b exploreBench
	var include string
	cmd := &cobra.Command{
		Use:     "explore FOLDER [flags]",
		Short:   "Run dualtso explore on the rows of FOLDER/runs.tsv, alone or beside GenMC and Nidhugg",
		Example: "  go run ./bench explore bench/programs --genmc ./genmc --nidhugg ./nidhuggc",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			b.folder = args[0]
			rows, tableErr := readExplorations(filepath.Join(b.folder, "runs.tsv"))
			wanted, patternErr := regexp.Compile(include)
			if err := errors.Join(tableErr, patternErr); err != nil {
				return err
			}
			if rows = slices.DeleteFunc(rows, func(e exploration) bool { return !wanted.MatchString(e.String()) }); len(rows) == 0 {
				return errors.New("no rows to run")
			}
			return withDualtso(cmd.Context(), &b.dualtso, func() error { return b.run(cmd.Context(), rows, cmd.OutOrStdout()) })
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&include, "include", "", "run only rows whose name matches this `regexp`")
	flags.DurationVar(&b.limit, "timeout", 20*time.Second, "CPU time for each run")
	flags.IntVar(&b.jobs, "jobs", 1, "above 1, also show the wall-clock speed-up on `N` cores")
	flags.BoolVar(&b.estimate, "estimate", false, "also show the estimate over the true count")
	flags.StringVar(&b.dualtso, "dualtso", "", "`path` of dualtso (default: build this checkout)")
	flags.StringVar(&b.genmc, "genmc", "", "`path` of genmc")
	flags.StringVar(&b.nidhugg, "nidhugg", "", "`path` of nidhuggc")
	return cmd
}

func (b exploreBench) run(ctx context.Context, rows []exploration, out io.Writer) error {
	var wrong []string
	for _, e := range rows {
		ours, answer, err := b.explore(ctx, e, "--jobs=1")
		if err != nil {
			return err
		}
		line := fmt.Sprintf("%-32s %9d %9s %9s", e, answer.Executions, report.Duration(ours.cpu), ours.peak)
		if answer.Verdict != "safe" || answer.Executions != e.executions {
			line, wrong = line+"  FAILED", append(wrong, e.String())
		}
		more, err := b.compare(ctx, e, ours)
		if err != nil {
			return err
		}
		fmt.Fprintln(out, line+more)
	}
	if wrong != nil {
		return fmt.Errorf("wrong verdict or count for %s", strings.Join(wrong, ", "))
	}
	return nil
}

// compare returns the columns that the flags ask for.
func (b exploreBench) compare(ctx context.Context, e exploration, ours run) (columns string, err error) {
	if b.jobs > 1 {
		parallel, _, err := b.explore(ctx, e, "--jobs="+strconv.Itoa(b.jobs))
		if err != nil {
			return "", err
		}
		columns += fmt.Sprintf("  %d cores %.2fx %9s", b.jobs, ours.elapsed.Seconds()/parallel.elapsed.Seconds(), parallel.peak)
	}
	if b.estimate {
		sample, answer, err := b.explore(ctx, e, "--jobs=1", "--estimate")
		if err != nil {
			return "", err
		}
		columns += fmt.Sprintf("  estimate %.2f in %8s", answer.Estimate.Executions/float64(e.executions), report.Duration(sample.elapsed))
	}
	best, err := b.bestPeer(ctx, e)
	if best.name != "" {
		faster := ratio{best.cpu.Seconds() / ours.cpu.Seconds(), best.timedOut}
		columns += fmt.Sprintf("  %-13s %9s %8s %6s", best.name, best.executions, report.Duration(best.cpu), faster)
	}
	return columns, err
}

type exploreAnswer struct {
	Verdict    string
	Executions int64
	Estimate   struct{ Executions float64 }
}

func (b exploreBench) explore(ctx context.Context, e exploration, flags ...string) (r run, answer exploreAnswer, err error) {
	r, err = limitCPU(ctx, b.limit, b.dualtso, slices.Concat([]string{"explore", "--json", "--model", e.model, "--equivalence", e.equivalence,
		fmt.Sprint("--no-reductions=", !e.reductions), "-D", "N=" + e.size, filepath.Join(b.folder, e.program+".tso")}, flags))
	if json.Unmarshal(r.output, &answer) != nil {
		answer.Verdict = failed
	}
	return r, answer, err
}

// limitCPU runs a program with a limit that its children inherit, since nidhuggc is only a driver.
func limitCPU(ctx context.Context, limit time.Duration, path string, arguments []string) (run, error) {
	seconds := max(1, int(limit.Seconds()))
	script := fmt.Sprintf(`ulimit -c 0; ulimit -t %d; exec "$@"`, seconds)
	r, err := process{path: "sh", arguments: append([]string{"-c", script, "sh", path}, arguments...), timeout: 100 * limit}.run(ctx)
	if r.exit == 126 || r.exit == 127 {
		return r, fmt.Errorf("cannot run %s", path)
	}
	r.timedOut = r.timedOut || r.exit != 0 && r.cpu.Seconds() > 0.95*float64(seconds)
	return r, err
}

// peerRun is what a peer did in one mode.
type peerRun struct {
	name, executions string
	run
}

var peerCount = regexp.MustCompile(`(?m)^(?:Number of complete executions explored|Trace count): (\d+)`)

// bestPeer returns the fastest mode that tells executions apart as the row does. Once one has
// answered, the others get little more than its time. GenMC has no reads-from mode.
func (b exploreBench) bestPeer(ctx context.Context, e exploration) (best peerRun, err error) {
	type peerMode struct {
		name, path string
		applies    bool
		arguments  []string
	}
	source, size := filepath.Join(b.folder, "c", e.program+".c"), "-DN="+e.size
	genmc := func(flags ...string) []string {
		symmetry := fmt.Sprint("-DDECLARE_SYMMETRY=", !slices.Contains(flags, "--disable-sr"))
		return append(flags, "--"+e.model, "--disable-estimation", "--disable-mm-detector", "--disable-race-detection", "--", size, symmetry, source)
	}
	nidhugg := func(flags ...string) []string {
		return slices.Concat([]string{size, "--", "--sc"}, flags, []string{source})
	}
	co, sc := e.equivalence == "co", e.model == "sc"
	limit := b.limit
	for _, mode := range []peerMode{
		{"genmc", b.genmc, co && e.reductions, genmc()},
		{"genmc no-sr", b.genmc, co && !e.reductions, genmc("--disable-sr")},
		{"genmc plain", b.genmc, co, genmc("--disable-sr", "--disable-ipr")},
		{"nidhugg", b.nidhugg, sc && co && e.reductions, nidhugg("--optimal")},
		{"nidhugg plain", b.nidhugg, sc && co && !e.reductions, nidhugg("--optimal", "--no-commute-rmws", "--no-assume-await")},
		{"nidhugg rf", b.nidhugg, sc && !co, nidhugg("--rf")},
	} {
		if mode.path == "" || !mode.applies {
			continue
		}
		r, err := limitCPU(ctx, limit, mode.path, mode.arguments)
		if err != nil {
			return best, err
		}
		switch count := peerCount.FindSubmatch(r.output); {
		case r.exit == 0 && count != nil && (best.name == "" || r.cpu < best.cpu || best.timedOut):
			best, limit = peerRun{mode.name, string(count[1]), r}, min(limit, r.cpu+time.Second)
		case r.timedOut && best.name == "":
			best = peerRun{mode.name, timedOut, r}
		}
	}
	return best, nil
}
