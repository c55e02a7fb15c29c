package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/dualtso/dualtso/internal/prooffile"
	"github.com/dualtso/dualtso/internal/report"
	"github.com/dualtso/dualtso/verify"
)

var verdictCodes = [...]exitCode{verify.Unknown: exitUnknown, verify.Safe: exitHolds, verify.Unsafe: exitBroken}

func verifyCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify FILE...",
		Short: "Prove a program safe, or show a run that breaks it",
		Long: `Decide whether a program can break one of its properties. "safe" covers runs of
any length and store buffers of any size. "unsafe" comes with a run that has
been replayed step by step. A file named - is standard input.

Exit codes: 0 safe, 1 unsafe, 2 bad input or usage, 3 unknown.`,
		Example: `  dualtso verify examples/dekker.tso
  dualtso verify -D FENCE=false examples/dekker.tso
  dualtso verify -D FENCE=false --report dekker.html examples/dekker.tso
  dualtso verify --param examples/param/test_and_set.tso
  dualtso verify --certificate dekker.cert examples/dekker.tso
  dualtso verify --json --timeout 30s examples/*.tso`,
	}
	engine := verify.Auto
	engines := []verify.Engine{verify.Auto, verify.Dual, verify.Store, verify.Single}
	addChoice(cmd, choice[verify.Engine]{&engine, engines}, "engine", "search to run")
	param := cmd.Flags().Bool("param", false, "decide safety for any number of anonymous copies")
	proofPath := cmd.Flags().String("certificate", "", "save the proof of a safe program in `FILE`, for certify")
	s.page.register(cmd)
	cmd.PreRunE = func(cmd *cobra.Command, files []string) error {
		switch {
		case !cmd.Flags().Changed("certificate"):
		case *proofPath == "" || *proofPath == standardInput:
			return errors.New("--certificate needs the name of a file")
		case len(files) > 1:
			return errors.New("--certificate takes one program at a time")
		case s.page.wanted() && filepath.Clean(*proofPath) == filepath.Clean(s.page.path):
			return errors.New("--certificate and --report need different files")
		}
		return nil
	}

	return s.fileCommand(cmd, func(ctx context.Context, file string) (report.Report, exitCode, error) {
		prog, err := s.load(ctx, file)
		if err != nil {
			return nil, exitError, err
		}
		options := s.options(file)
		options.Engine, options.Param = engine, *param
		var proofFile prooffile.File
		if options.Certificate = *proofPath != ""; options.Certificate {
			if proofFile, err = prooffile.Clear(*proofPath, identity(file)); err != nil {
				return nil, exitError, err
			}
		}
		result, err := verify.Verify(ctx, prog, options)
		if err == nil && result.Certificate != nil {
			err = proofFile.Write(result.Certificate)
		}
		if err != nil {
			return nil, exitError, err
		}
		return report.Verification(file, options, result), verdictCodes[result.Verdict], nil
	})
}

// identity tells an input from other files, whatever its name. It is nil if the input has gone.
func identity(file string) fs.FileInfo {
	info, _ := os.Stat(file)
	if file == standardInput {
		info, _ = os.Stdin.Stat()
	}
	return info
}
