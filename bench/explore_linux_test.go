package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestExploreChecksCountsAndSkipsModesThatRefuse(t *testing.T) {
	folder := t.TempDir()
	script := func(name, body string) string {
		path := filepath.Join(folder, name)
		if err := os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
		return path
	}
	b := exploreBench{folder: folder, limit: time.Minute,
		dualtso: script("dualtso", `echo '{"verdict":"safe","executions":6}'`),
		genmc:   script("genmc", `case "$*" in *--disable-ipr*) echo 'Number of complete executions explored: 6';; *) exit 42;; esac`)}
	var out strings.Builder
	err := b.run(t.Context(), []exploration{{"right", "3", "tso", "co", false, 6}, {"wrong", "3", "tso", "co", false, 7}}, &out)
	if err == nil || !strings.Contains(err.Error(), "wrong(3)") || strings.Contains(err.Error(), "right") {
		t.Errorf("got error %v", err)
	}
	if text := out.String(); strings.Count(text, "genmc plain") != 2 || strings.Count(text, "FAILED") != 1 {
		t.Errorf("got\n%s", text)
	}
}

func TestEveryRunHasItsPrograms(t *testing.T) {
	rows, err := readExplorations("programs/runs.tsv")
	if err != nil || len(rows) == 0 {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	for _, e := range rows {
		for _, file := range []string{e.program + ".tso", "c/" + e.program + ".c"} {
			if _, err := os.Stat("programs/" + file); err != nil {
				t.Error(err)
			}
		}
	}
}
