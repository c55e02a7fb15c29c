package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/dualtso/dualtso/certificate"
	"github.com/dualtso/dualtso/internal/report"
)

func certifyCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "certify FILE CERTIFICATE",
		Short: "Check a saved proof against its program",
		Long: `Check that a certificate from "verify --certificate" proves a program safe.
The checker shares no code with the searches. Give it the same -D, --model and
--param as verify: they state the claim, and the proof must cover it. Either
file may be - for standard input.

Exit codes: 0 valid, 1 invalid, 2 bad input or usage, 3 a limit was reached.`,
		Example: `  dualtso verify --certificate dekker.cert examples/dekker.tso
  dualtso certify examples/dekker.tso dekker.cert`,
	}
	param := cmd.Flags().Bool("param", false, "demand a proof for any number of anonymous copies")
	var path string
	s.fileCommand(cmd, func(ctx context.Context, file string) (report.Report, exitCode, error) {
		prog, err := s.load(ctx, file)
		if err != nil {
			return nil, exitError, err
		}
		start := time.Now()
		proof, err := abandonable(ctx, s.maxMemory, func() (*certificate.Certificate, error) { return readCertificate(ctx, path) })
		if err == nil {
			err = certificate.Check(ctx, prog, proof, certificate.Options{Model: s.model, Param: *param, MaxMemory: uint64(s.maxMemory)})
			if _, rejected := errors.AsType[*certificate.Rejection](err); err != nil && !rejected {
				return report.Unread(file, err), exitUnknown, nil
			}
		}
		if rejection, rejected := errors.AsType[*certificate.Rejection](err); rejected {
			return report.Invalid(file, path, rejection), exitBroken, nil
		} else if err != nil {
			return nil, exitError, err
		}
		return report.Valid(file, path, prog, proof, time.Since(start)), exitHolds, nil
	})
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) != 2:
			return errors.New("expected a program and its certificate")
		case args[0] == standardInput && args[1] == standardInput:
			return errors.New("only one of the two files can be standard input")
		}
		path = args[1]
		return run(cmd, args[:1])
	}
	return cmd
}

func readCertificate(ctx context.Context, path string) (proof *certificate.Certificate, err error) {
	in := os.Stdin
	if path != standardInput {
		if in, err = os.Open(path); err == nil {
			defer in.Close()
		}
	}
	if err == nil {
		proof, err = certificate.Read(ctx, in)
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot read the certificate %s: %w", path, pathError.Err)
	}
	return proof, err
}
