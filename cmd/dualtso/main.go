// Dualtso decides whether a concurrent program can reach a bad state on x86-TSO.
//
// Run "dualtso help" for its commands.
package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dualtso/dualtso/internal/report"
)

func main() {
	var s session
	root := &cobra.Command{
		Use:   "dualtso",
		Short: "Verify concurrent programs on x86-TSO",
		Long: `dualtso decides whether a concurrent program can reach a bad state on x86-TSO,
however long it runs and however many stores its buffers hold.

Exit codes: 0 the property holds, 1 it does not, 2 bad input or usage, 3 unknown.`,
		Example:       "  dualtso verify examples/dekker.tso",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(verifyCommand(&s), certifyCommand(&s), crosscheckCommand(&s), fenceCommand(&s), litmusCommand(&s), terminatesCommand(&s))
	root.AddCommand(exploreCommand(&s), fmtCommand(&s), convertCommand(&s), graphCommand(&s))
	if len(os.Args) == 1 {
		// Exit code 0 means "safe" to a script, so it must not come from an empty command line.
		root.PrintErr(root.UsageString())
		os.Exit(int(exitError))
	}
	if cmd, err := root.ExecuteC(); err != nil {
		fmt.Fprintf(os.Stderr, "dualtso: %s\nRun '%s --help' for usage.\n", oneLine(err), cmd.CommandPath())
		s.exit = exitError
	}
	os.Exit(int(s.exit))
}

// oneLine flattens cobra's suggestions and escapes the arguments that an error quotes.
func oneLine(err error) string {
	return report.Escape(strings.Join(strings.Fields(err.Error()), " "))
}

// release is set by scripts/release.
var release string

// version falls back on the module's, which the go command derives from the tag or the commit.
func version() string {
	name := release
	if info, ok := debug.ReadBuildInfo(); ok && name == "" {
		name = info.Main.Version
	}
	return name + " " + runtime.Version() + " " + runtime.GOOS + "/" + runtime.GOARCH
}
