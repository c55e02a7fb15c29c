package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dualtso/dualtso/internal/bytesize"
	"github.com/dualtso/dualtso/parser"
	"github.com/dualtso/dualtso/program"
)

// commonFlags are the flags of every command that analyses programs.
type commonFlags struct {
	json      bool
	timeout   time.Duration
	maxMemory bytesize.Size
	jobs      int
	defines   defines
	model     program.Model
	format    formatFlag
}

func (f *commonFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.VarP(&f.defines, "define", "D", "override a constant of the program; may be repeated")
	if flags.Lookup("model") == nil { // explore has models of its own
		addChoice(cmd, modelFlag{choice[program.Model]{&f.model, []program.Model{program.SC, program.TSO, program.PSO}}}, "model", "memory model")
	}
	addChoice(cmd, &f.format, "format", "read files as this format (default: by extension; tso for -)")
	flags.BoolVar(&f.json, "json", false, "print one JSON object for each file")
	flags.DurationVar(&f.timeout, "timeout", 0, "give up on a file after this long, such as 30s (default: never)")
	flags.Var(&f.maxMemory, "max-memory", "give up on a file at this much memory, such as 4GiB")
	flags.Lookup("max-memory").DefValue = "half of the machine's"
	flags.IntVar(&f.jobs, "jobs", 0, "use at most `N` cores (default: all)")
}

// addChoice declares a flag whose Type lists its values between bars, and lets shells complete them.
func addChoice(cmd *cobra.Command, value pflag.Value, name, usage string) {
	cmd.Flags().Var(value, name, usage)
	complete := cobra.FixedCompletions(strings.Split(value.Type(), "|"), cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete))
}

// choice is a flag that takes one of a few values by name.
type choice[T fmt.Stringer] struct {
	value   *T
	options []T
}

func (c choice[T]) String() string { return (*c.value).String() }

func (c choice[T]) Set(name string) error {
	for _, option := range c.options {
		if option.String() == strings.ToLower(name) {
			*c.value = option
			return nil
		}
	}
	return expected(c)
}

func (c choice[T]) Type() string {
	names := make([]string, len(c.options))
	for i, option := range c.options {
		names[i] = option.String()
	}
	return strings.Join(names, "|")
}

func expected(value pflag.Value) error {
	return errors.New("expected one of " + strings.ReplaceAll(value.Type(), "|", ", "))
}

type modelFlag struct{ choice[program.Model] }

func (m modelFlag) Set(name string) error {
	if strings.EqualFold(name, "ra") {
		return errors.New("reachability is undecidable under release-acquire; use 'dualtso explore'")
	}
	return m.choice.Set(name)
}

// formatFlag has an empty name until it is set.
type formatFlag struct {
	name   string
	format parser.Format
}

func (f *formatFlag) String() string { return f.name }
func (*formatFlag) Type() string     { return "tso|rmm|litmus" }

func (f *formatFlag) Set(name string) error {
	format, ok := parser.FormatNamed(name)
	if !ok {
		return expected(f)
	}
	*f = formatFlag{name, format}
	return nil
}

// defines collects -D flags. The last value of a name wins.
type defines map[string]string

func (*defines) String() string { return "" }
func (*defines) Type() string   { return "NAME=VALUE" }

func (d *defines) Set(text string) error {
	name, value, _ := strings.Cut(text, "=")
	if name == "" || value == "" {
		return errors.New("expected NAME=VALUE")
	}
	if *d == nil {
		*d = defines{}
	}
	(*d)[name] = value
	return nil
}

// withoutSearch hides the flags of a search, and the others named, from the help of a command on
// which they have no effect. Scripts may still pass them.
func withoutSearch(cmd *cobra.Command, others ...string) *cobra.Command {
	for _, name := range append(others, "model", "jobs") {
		cmd.Flags().Lookup(name).Hidden = true
	}
	return cmd
}
