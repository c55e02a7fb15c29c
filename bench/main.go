// Bench runs dualtso over a folder of programs, checks its verdicts, and compares it with a peer.
// Every run is a whole process, from start to exit.
//
// Each comparison is a subcommand in a file of its own. It says how to call the two tools and how
// to read their answers; choosing files, measuring and printing are shared.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

func main() {
	root := &cobra.Command{
		Use:               "bench",
		Short:             "Check and time dualtso on a folder of programs",
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.AddCommand(verifyComparison().command(), litmusComparison().command(), fenceComparison().command(), certifyComparison().command())
	root.AddCommand(exploreCommand())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := root.ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}
