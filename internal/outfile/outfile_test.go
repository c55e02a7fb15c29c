//go:build unix

package outfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, path, content string, mode os.FileMode) {
	t.Helper()
	data, readErr := os.ReadFile(path)
	info, statErr := os.Lstat(path)
	must(t, readErr, statErr)
	if string(data) != content || info.Mode() != mode {
		t.Errorf("%s holds %q with mode %v, want %q with %v", path, data, info.Mode(), content, mode)
	}
}

func TestWrite(t *testing.T) {
	t.Chdir(t.TempDir())
	defer syscall.Umask(syscall.Umask(0o027))
	must(t, Write("file", []byte("first")))
	expect(t, "file", "first", 0o640)

	must(t, os.Chmod("file", 0o604), os.Link("file", "reader"), os.Symlink("file", "link"), Write("link", []byte("second")))
	expect(t, "file", "second", 0o604)
	expect(t, "reader", "first", 0o604)
	if names, _ := filepath.Glob("*"); strings.Join(names, " ") != "file link reader" {
		t.Errorf("the folder holds %q", names)
	}
}

func TestCheckResult(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("input", nil, 0o644), os.Link("input", "hard"), os.Symlink("input", "soft"), syscall.Mkfifo("pipe", 0o644))
	input, err := os.Stat("input")
	must(t, err, CheckResult("new", input))
	for path, want := range map[string]string{
		"./input":     "that is the place of a program",
		"hard":        "that is the place of a program",
		"soft":        "that is the place of a program",
		"new.tso":     "that is the place of a program",
		".":           "it is not a regular file",
		"pipe":        "it is not a regular file",
		"missing/new": "its folder does not exist",
		"input/new":   "not a directory",
	} {
		if err := CheckResult(path, input); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}
