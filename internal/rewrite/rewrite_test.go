package rewrite

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	if err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

// files are the bytes before and after an edit, with their texts.
var files = map[string]struct{ data, text, edited, want string }{
	"plain":               {"a\nc\n", "a\nc\n", "a\nb\nc\n", "a\nb\nc\n"},
	"no last break":       {"a\nc", "a\nc", "a\nc; b", "a\nc; b"},
	"crlf":                {"a\r\nc\r\n", "a\r\nc\r\n", "a\r\nb\r\nc\r\n", "a\r\nb\r\nc\r\n"},
	"latin-1 \"caf\u00e9": {"\xe9\nc\n", "\xe9\nc\n", "\xe9\nb\nc\n", "\xe9\nb\nc\n"},
	"marked":              {"\xef\xbb\xbfa\n", "a\n", "a\nb\n", "\xef\xbb\xbfa\nb\n"},
	"little":              {"\xff\xfea\x00\n\x00", "a\n", "a\nb\n", "\xff\xfea\x00\n\x00b\x00\n\x00"},
	"big":                 {"\xfe\xff\x00a\x00\n", "a\n", "a\nb\n", "\xfe\xff\x00a\x00\n\x00b\x00\n"},
}

func needUnix(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix names, modes and links")
	}
}

func TestWrite(t *testing.T) {
	needUnix(t)
	for name, f := range files {
		t.Chdir(t.TempDir())
		check(t, os.WriteFile(name, []byte(f.data), 0o640))
		check(t, os.Symlink(name, "link"))
		change, err := New("link", []byte(f.data), f.text, f.edited)
		check(t, err)
		check(t, change.Write())
		wantContent(t, name, f.want)
		info, err := os.Stat(name)
		check(t, err)
		entries, _ := os.ReadDir(".")
		if target, _ := os.Readlink("link"); target != name || info.Mode() != 0o640 || len(entries) != 2 {
			t.Errorf("%s: link to %q, mode %v, %d files", name, target, info.Mode(), len(entries))
		}
		if err := change.Write(); err == nil || !strings.Contains(err.Error(), "changed") {
			t.Errorf("%s: writing over a later version: got %v", name, err)
		}
	}
}

func TestUnpairedSurrogate(t *testing.T) {
	if _, err := New("f", []byte("\xff\xfe\x00\xd8a\x00"), "\ufffda", "\ufffdab"); err == nil {
		t.Error("the edit would have replaced a character")
	}
}

func TestPatchApplies(t *testing.T) {
	needUnix(t)
	for _, tool := range [][]string{{"patch", "-p1"}, {"git", "apply"}} {
		t.Run(tool[0], func(t *testing.T) {
			if _, err := exec.LookPath(tool[0]); err != nil {
				t.Skip(err)
			}
			for name, f := range files {
				folder := t.TempDir()
				t.Chdir(folder)
				check(t, os.WriteFile(name, []byte(f.data), 0o644))
				check(t, os.Symlink(name, "link"))
				change, err := New(filepath.Join(folder, "link"), []byte(f.data), f.text, f.edited)
				check(t, err)
				cmd := exec.CommandContext(t.Context(), tool[0], tool[1:]...)
				cmd.Stdin = strings.NewReader(change.Patch())
				if output, err := cmd.CombinedOutput(); err != nil {
					t.Errorf("%s: %v: %s", name, err, output)
				}
				wantContent(t, name, f.want)
			}
		})
	}
}
