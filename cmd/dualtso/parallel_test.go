package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// fakeSSH stands for a machine whose home is the folder "remote". It logs what it is asked to run.
const fakeSSH = `#!/bin/sh
while [ "$1" != worker ]; do shift; done
shift
[ "$1" = -- ] && shift
echo "$*" >>"$BATCH/ssh.log"
cd "$BATCH/remote" && HOME=$PWD exec sh -c "$*"
`

// TestDocumentedBatch runs the GNU parallel command exactly as the manual gives it.
func TestDocumentedBatch(t *testing.T) {
	for _, tool := range []string{"parallel", "rsync"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("no %s on PATH; on Debian: apt-get install parallel rsync", tool)
		}
	}
	manual, manualErr := os.ReadFile("../../docs/commands.md")
	safe, safeErr := os.ReadFile("testdata/models/sb.tso")
	unsafe, unsafeErr := os.ReadFile("testdata/models/race.tso")
	dir := t.TempDir()
	err := errors.Join(manualErr, safeErr, unsafeErr, os.Mkdir(filepath.Join(dir, "remote"), 0o755))
	for name, content := range map[string]string{
		"hosts": "2/worker\n", "bin/ssh": fakeSSH,
		"models/a lock.tso": string(safe), "models/b/it's.tso": string(unsafe), "models/c.tso": "process",
	} {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755))
	}
	if err != nil {
		t.Fatal(err)
	}

	cmd := exec.CommandContext(t.Context(), "sh", "-c", regexp.MustCompile("find models [^`]*").FindString(string(manual)))
	cmd.Dir = dir
	cmd.Env = []string{"BATCH=" + dir, "HOME=" + dir, "SHELL=/bin/sh", "PATH=" + filepath.Join(dir, "bin") + ":" + os.Getenv("PATH")}
	output, err := cmd.CombinedOutput()
	if code := exitCodeOf(err); code != 2 {
		t.Errorf("exit code %d, want the 2 files that are not safe:\n%s", code, output)
	}
	results, _ := os.ReadFile(filepath.Join(dir, "results.jsonl"))
	var got []string
	for line := range strings.Lines(string(results)) {
		var result struct{ File, Verdict string }
		if err := json.Unmarshal([]byte(line), &result); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		got = append(got, result.File+" "+result.Verdict)
	}
	if want := []string{"models/a lock.tso safe", "models/b/it's.tso unsafe", "models/c.tso error"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q:\n%s", got, want, output)
	}
	if log, err := os.ReadFile(filepath.Join(dir, "ssh.log")); !strings.Contains(string(log), "rsync --server") {
		t.Errorf("no file went to the worker: %v\n%s", err, log)
	}
}
