package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestLitmusComparison(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"dualtso":      "#!/bin/sh\nfor f; do case $f in *.litmus) cat $f;; esac; done\n",
		"peer":         "#!/bin/sh\n./dualtso \"$@\" | sed s/=7/=8/\n",
		"a.litmus":     "States 2\n[x]=1;\n[x]=0;\nObservation a Sometimes 1 1\n",
		"b.litmus":     "States 1\n[x]=7;\nObservation b Never 0 1\n",
		"outcomes.tsv": "file\ttso\na.litmus\tSometimes\nb.litmus\tNever\n",
		"wrong.tsv":    "file\ttso\nb.litmus\tAlways\n",
	} {
		if err := os.WriteFile(name, []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for flags, want := range map[string]string{
		"--peer ./peer":                `a.litmus +Sometimes .* Sometimes .*\nb.litmus +Never .* Never .*\n\nfiles: 2, failed: 0`,
		"--peer ./peer --together":     `dualtso +2 tests .*\npeer +2 tests .*\nDISAGREE b\ntests with other states: 1\nfaster: `,
		"--table wrong.tsv --together": `wrong observation for b.litmus`,
	} {
		var out strings.Builder
		cmd := litmusComparison().command()
		cmd.SetOut(&out)
		cmd.SetErr(&out)
		cmd.SetArgs(strings.Fields(". --dualtso ./dualtso --runs 1 " + flags))
		err := cmd.ExecuteContext(t.Context())
		if (err != nil) != strings.Contains(flags, "wrong") || !regexp.MustCompile(want).MatchString(out.String()) {
			t.Errorf("%s: error %v, and no match for %q in:\n%s", flags, err, want, out.String())
		}
	}
}
