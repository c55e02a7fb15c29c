package main

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/dualtso/dualtso/internal/bytesize"
)

func TestVerifyComparison(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"dualtso":             "#!/bin/sh\ncase \"$*\" in 'verify --timeout 15s --engine dual '*bug*) exit 1;; *--engine*) exit 0;; esac\nexit 2\n",
		"peer":                "#!/bin/sh\ncase \"$*\" in *--rff*) exit 1;; esac\necho '  Reachable:   No'\n",
		"models/verdicts.tsv": "file\tverdict\tmore\nbug.rmm\tunsafe\t-\nfine.rmm\tsafe|unknown\t-\nscale/bug.rmm\tsafe\t-\n",
		"models/bug.rmm":      "",
		"models/fine.rmm":     "",
		"models/unlisted.tso": "",
	} {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	bench := func(flags string) (string, error) {
		var out strings.Builder
		cmd := verifyComparison().command()
		cmd.SetOut(&out)
		cmd.SetErr(&out)
		cmd.SetArgs(strings.Fields("models --dualtso ./dualtso " + flags + " -- --engine dual"))
		err := cmd.ExecuteContext(t.Context())
		return out.String(), err
	}

	out, err := bench("--peer ./peer --exclude ^scale/")
	if err != nil {
		t.Fatal(err, out)
	}
	for _, want := range []string{
		`bug.rmm +unsafe .* safe .* plain .* DISAGREE, peer contradicts the table\n`,
		`fine.rmm +safe .* safe .* plain .*x\n`,
		`unlisted.tso +safe .*B[ -]+\n`,
		`files: 3, failed: 0, without an expected verdict: 1\n`,
	} {
		if !regexp.MustCompile(want).MatchString(out) {
			t.Errorf("no match for %q in:\n%s", want, out)
		}
	}
	for flags, want := range map[string]string{
		"--include scale":   "wrong or missing verdict for scale/bug.rmm",
		"--include nothing": "no programs",
		"--table absent":    "no such file",
		"--table peer":      "expected a heading",
		"--peer ./absent":   "no such file",
	} {
		if _, err := bench(flags); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error = %v, want %q", flags, err, want)
		}
	}
}

func TestPeakMemoryIsTheChildsOwn(t *testing.T) {
	ballast := []byte(strings.Repeat("x", int(64*bytesize.MiB)))
	r, err := process{path: "true", timeout: time.Minute}.run(t.Context())
	runtime.KeepAlive(ballast)
	if err != nil || r.peak == 0 || r.peak > 32*bytesize.MiB {
		t.Errorf("peak = %v, error = %v", r.peak, err)
	}
}

func TestLimits(t *testing.T) {
	r, err := process{path: "sh", arguments: []string{"-c", "ulimit -v"}, timeout: time.Minute, memory: bytesize.GiB}.run(t.Context())
	if err != nil || r.timedOut || string(r.output) != "1048576\n" {
		t.Errorf("run = %+v, error = %v; want a limit of 1048576 KiB", r, err)
	}
	r, err = process{path: "sleep", arguments: []string{"600"}, timeout: time.Millisecond}.run(t.Context())
	if err != nil || !r.timedOut {
		t.Errorf("run = %+v, error = %v; want a timeout", r, err)
	}
}
