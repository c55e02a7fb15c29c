// Package prooffile keeps the file that a certificate goes to either whole and current, or absent.
package prooffile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"

	"github.com/dualtso/dualtso/certificate"
	"github.com/dualtso/dualtso/parser"
)

// File is a place that has been cleared for a certificate.
type File struct {
	path string
	mode fs.FileMode
}

// Clear prepares path for the certificate of the program in input, which may be nil. It removes an
// earlier certificate, so that none is left to speak for a run that proves nothing. Any other file
// stays until Write replaces it.
func Clear(path string, input fs.FileInfo) (File, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	f := File{path, 0o644}
	old, err := os.Stat(path)
	if err == nil {
		f.mode = old.Mode().Perm()
	} else if errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(filepath.Dir(path))
	}
	switch _, isProgram := parser.FormatOf(path); {
	case err != nil:
	case isProgram || old != nil && input != nil && os.SameFile(old, input):
		err = errors.New("that is the place of a program")
	case old != nil && !old.Mode().IsRegular():
		err = errors.New("it is not a regular file")
	case old != nil:
		err = removeCertificate(path)
	}
	return f, f.explain(err)
}

func removeCertificate(path string) error {
	// Neither removing nor renaming would ask for the permission to write.
	file, err := os.OpenFile(path, os.O_RDWR, 0)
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
		err = atomic.WriteFile(f.path, bytes.NewReader(text))
	}
	if err == nil {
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
