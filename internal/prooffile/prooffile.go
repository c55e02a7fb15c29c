// Package prooffile keeps the file that a certificate goes to either whole and current, or absent.
package prooffile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dualtso/dualtso/certificate"
	"github.com/dualtso/dualtso/internal/outfile"
)

// File is a place that has been cleared for a certificate.
type File struct {
	path string
	mode fs.FileMode // of the file that was there, or 0
}

// Clear prepares path for the certificate of the program in input, which may be nil. It removes an
// earlier certificate, so that none is left to speak for a run that proves nothing. Any other file
// stays until Write replaces it.
func Clear(path string, input fs.FileInfo) (File, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	f := File{path: path}
	err := outfile.CheckResult(path, input)
	if old, statErr := os.Stat(path); err == nil && statErr == nil {
		f.mode, err = old.Mode().Perm(), removeCertificate(path)
	}
	return f, f.explain(err)
}

func removeCertificate(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	isCertificate := certificate.Begins(file)
	if err := file.Close(); err != nil || !isCertificate {
		return err
	}
	return os.Remove(path)
}

// Write puts c in its place in one step.
func (f File) Write(c *certificate.Certificate) error {
	text, err := c.Text()
	if err == nil {
		err = outfile.Write(f.path, text)
	}
	if err == nil && f.mode != 0 {
		err = os.Chmod(f.path, f.mode)
	}
	return f.explain(err)
}

func (f File) explain(err error) error {
	if err == nil {
		return nil
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("cannot write the certificate to %s: %w", f.path, err)
}
