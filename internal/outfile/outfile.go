// Package outfile writes a file so that a reader, or a crash, finds the old content or the new.
// Its errors do not name the file, since the caller does.
package outfile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"

	"github.com/dualtso/dualtso/parser"
)

// CheckResult is Check for a file that must not take the place of a model: neither of one of the
// inputs, under any of its names, nor of the first file in a slip such as "--report *.tso".
func CheckResult(path string, inputs ...fs.FileInfo) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	info, _ := os.Stat(path)
	isInput := slices.ContainsFunc(inputs, func(input fs.FileInfo) bool { return os.SameFile(info, input) })
	if _, isModel := parser.FormatOf(path); isInput || isModel {
		return errors.New("that is the place of a program")
	}
	return Check(path)
}

// Check says why Write would fail, so that a command can refuse before it starts on a long search.
func Check(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err = os.Stat(filepath.Dir(path)); errors.Is(err, fs.ErrNotExist) {
			return errors.New("its folder does not exist")
		}
		return withoutPath(err)
	} else if err != nil {
		return withoutPath(err)
	}
	if !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	// A rename would not ask for the permission to write.
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return withoutPath(err)
	}
	return file.Close()
}

// Write creates or replaces the file, or the one that it links to. A file that exists keeps its mode.
func Write(path string, data []byte) error {
	if err := Check(path); err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return atomic.WriteFile(target, bytes.NewReader(data))
	}
	// Alone, the library would leave a new file readable by its owner only. So it writes over an empty
	// file, which has the mode that the umask gives, in a folder that no reader looks into.
	folder, err := os.MkdirTemp(filepath.Dir(path), ".dualtso")
	if err != nil {
		return withoutPath(err)
	}
	defer os.RemoveAll(folder)
	draft := filepath.Join(folder, "draft")
	if err = os.WriteFile(draft, nil, 0o666); err == nil {
		err = atomic.WriteFile(draft, bytes.NewReader(data))
	}
	if err == nil {
		err = atomic.ReplaceFile(draft, path)
	}
	return withoutPath(err)
}

func withoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
