package certificate_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/dualtso/dualtso/certificate"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/verify"
)

// forge passes off a proof under SC for a program that is unsafe under TSO, and adds whatever the
// checker misses. That is a backward search with the checker's own steps, so it comes to a proof only
// if the checker forgets one. It reports whether it got as far as the initial state.
func forge(t *testing.T, p *program.Program, text string, rounds int) (arrived bool) {
	t.Helper()
	missing := regexp.MustCompile(`no constraint holds [^']*'([^']*)'`)
	text = strings.Replace(text, "model sc", "model tso", 1)
	for range rounds {
		reason := objection(t, p, text, certificate.Options{})
		if reason == "" {
			t.Fatalf("forged a proof of an unsafe program:\n%s\n%s", p.Source.Text, text)
		}
		gap := missing.FindStringSubmatch(reason)
		if gap == nil {
			return strings.Contains(reason, "holds an initial configuration")
		}
		text = strings.TrimSuffix(text, "end\n") + "constraint " + strings.ReplaceAll(gap[1], " <>", "") + "\nend\n"
	}
	return false
}

func TestRandomForgersFail(t *testing.T) {
	arrived := 0
	for _, source := range sources(120, pairs) {
		p := source.Compile()
		verdict, text := proveBriefly(t, p, verify.Options{Engine: verify.Dual, Model: program.SC})
		if claim, _ := proveBriefly(t, p, verify.Options{}); verdict == verify.Safe && claim == verify.Unsafe && forge(t, p, text, 100) {
			arrived++
		}
	}
	if arrived == 0 {
		t.Error("no forger got as far as the initial state")
	}
}

// The bug needs a read from the own buffer, of a store that leaves its process in the same state.
func TestForgerFailsOnForwarding(t *testing.T) {
	p := build(t, "p.tso", `
shared flag[2]: bool
process P[i in 0..1] {
    while any { flag[i] = true }
    assume flag[i]
    assume !flag[1-i]
critical:
}
never count(P@critical) > 1`)
	_, text := prove(t.Context(), t, p, verify.Options{Engine: verify.Dual, Model: program.SC})
	if !forge(t, p, text, 1000) {
		t.Error("the forger did not get as far as the initial state")
	}
}
