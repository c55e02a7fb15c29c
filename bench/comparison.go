package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dualtso/dualtso/internal/bytesize"
)

// comparison describes one dualtso command and the peer that does the same job.
type comparison struct {
	name, summary, example string
	table                  string   // the default table, inside the folder
	extensions             []string // of the programs
	ours                   mode
	peerReads              string // the extension that the peer understands
	peerModes              []mode // the one that is usually fastest first
	// together, if set, can compare the tools on all files in one call.
	together func(context.Context, settings, []testCase, io.Writer) error
	// alone, if set, takes the place of the comparison, for a command without a peer.
	alone func(context.Context, settings, []testCase, io.Writer) error
}

// mode is one way to call a tool. The file is its last argument.
type mode struct {
	name      string
	arguments []string
	answer    func(run) string
}

// settings are the flags of a comparison.
type settings struct {
	selection
	dualtso, peer string
	extra         []string // for dualtso
	timeout       time.Duration
	peerMemory    bytesize.Size
	runs          int
	together      bool
}

// grace is how long dualtso may outlive its own time limit before it is killed.
const grace = 5 * time.Second

func (c comparison) command() *cobra.Command {
	s := settings{peerMemory: 4 * bytesize.GiB}
	cmd := &cobra.Command{
		Use:     c.name + " FOLDER [flags] [-- DUALTSO-FLAGS]",
		Short:   c.summary,
		Example: c.example,
		RunE: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args, s.extra = args[:dash], args[dash:]
			}
			if len(args) != 1 {
				return errors.New("expected one folder")
			}
			if s.runs < 1 || s.timeout <= 0 {
				return errors.New("--runs and --timeout must be positive")
			}
			s.folder = args[0]
			return c.run(cmd.Context(), s, cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&s.table, "table", "", "expected verdicts (default: FOLDER/"+c.table+", if it exists)")
	flags.StringVar(&s.include, "include", "", "run only files whose path in FOLDER matches this `regexp`")
	flags.StringVar(&s.exclude, "exclude", "", "skip files whose path in FOLDER matches this `regexp`")
	flags.DurationVar(&s.timeout, "timeout", 15*time.Second, "for each run")
	flags.IntVar(&s.runs, "runs", 5, "take the median of this many runs, as long as they total under a second")
	flags.StringVar(&s.dualtso, "dualtso", "", "`path` of dualtso (default: build this checkout)")
	if c.alone == nil {
		flags.StringVar(&s.peer, "peer", "", "`path` of the peer")
		flags.Var(&s.peerMemory, "peer-memory", "address space of the peer, on Linux; 0 for no limit")
	}
	if c.together != nil {
		flags.BoolVar(&s.together, "together", false, "give each tool all files in one call")
	}
	return cmd
}

func (c comparison) run(ctx context.Context, s settings, out io.Writer) error {
	cases, err := s.cases(c.table, c.extensions)
	if err != nil {
		return err
	}
	return withDualtso(ctx, &s.dualtso, func() error { return c.runCases(ctx, s, cases, out) })
}

// withDualtso calls work, after pointing an empty path at a build that lasts until work returns.
func withDualtso(ctx context.Context, path *string, work func() error) error {
	if *path == "" {
		folder, err := os.MkdirTemp("", "dualtso-bench")
		if err != nil {
			return err
		}
		defer os.RemoveAll(folder)
		if *path, err = build(ctx, folder); err != nil {
			return err
		}
	}
	return work()
}

func (c comparison) runCases(ctx context.Context, s settings, cases []testCase, out io.Writer) (err error) {
	if c.alone != nil {
		return c.alone(ctx, s, cases, out)
	}
	if s.together {
		return c.together(ctx, s, cases, out)
	}
	table := newResults(out, cases, s.peer != "")
	for _, test := range cases {
		r := result{testCase: test}
		file := filepath.Join(s.folder, test.file)
		if r.ours, err = c.measureOurs(ctx, s, file); err != nil {
			return err
		}
		if s.peer != "" && strings.EqualFold(filepath.Ext(file), c.peerReads) {
			if r.peer, err = c.measurePeer(ctx, s, file); err != nil {
				return err
			}
		}
		table.add(r)
	}
	return table.finish()
}

// build makes the static binary that the README installs; a dynamic one starts more slowly.
func build(ctx context.Context, folder string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", "build", "-o", folder, "github.com/dualtso/dualtso/cmd/dualtso")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building dualtso: %w\n%s", err, output)
	}
	return filepath.Join(folder, "dualtso"), nil
}

func (c comparison) measureOurs(ctx context.Context, s settings, file string) (measurement, error) {
	arguments := slices.Concat(c.ours.arguments, []string{"--timeout", s.timeout.String()}, s.extra, []string{file})
	return measure(ctx, process{path: s.dualtso, arguments: arguments, timeout: s.timeout + grace}, c.ours, s.runs)
}

// measurePeer returns the peer's best mode. Once one has answered, the others get only its time.
func (c comparison) measurePeer(ctx context.Context, s settings, file string) (measurement, error) {
	var best measurement
	for i, mode := range c.peerModes {
		p := process{path: s.peer, arguments: slices.Concat(mode.arguments, []string{file}), timeout: s.timeout, memory: s.peerMemory}
		if best.answered() {
			p.timeout = best.elapsed
		}
		m, err := measure(ctx, p, mode, s.runs)
		if err != nil {
			return m, err
		}
		if i == 0 || m.better(best) {
			best = m
		}
	}
	return best, nil
}
