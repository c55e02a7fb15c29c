package certificate_test

import (
	"context"
	"errors"
	gobuild "go/build"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dualtso/dualtso/certificate"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/verify"
)

// stored is a file testdata/v1/PROGRAM.HOW.cert. Users keep such files, so they are never regenerated:
// a change that makes one fail needs a new version of the format beside this one.
type stored struct {
	name, text, source string
	claim              certificate.Options
}

func storedCertificates(t testing.TB) (all []stored) {
	t.Helper()
	paths, err := filepath.Glob("testdata/v1/*.cert")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no stored certificates: %v", err)
	}
	for _, path := range paths {
		all = append(all, load(t, strings.TrimSuffix(filepath.Base(path), ".cert")))
	}
	return all
}

func load(t testing.TB, name string) stored {
	t.Helper()
	read := func(file string) string {
		return strings.ReplaceAll(readFile(t, filepath.Join("testdata", "v1", file)), "\r\n", "\n")
	}
	source, _, _ := strings.Cut(name, ".")
	s := stored{name: name, text: read(name + ".cert"), source: read(source + ".tso")}
	c := parse(t, s.text)
	s.claim = certificate.Options{Model: c.Model, Param: c.Param}
	return s
}

func (s stored) correct(t testing.TB) *program.Program { return build(t, "p.tso", s.source) }

// broken is unsafe under the model of the certificate, unless that is SC.
func (s stored) broken(t testing.TB) *program.Program {
	return build(t, "p.tso", strings.Replace(s.source, "CORRECT = true", "CORRECT = false", 1))
}

func TestStoredCertificatesStillCheck(t *testing.T) {
	for _, s := range storedCertificates(t) {
		if reason := objection(t, s.correct(t), s.text, s.claim); reason != "" {
			t.Errorf("%s: %s", s.name, reason)
		}
		if objection(t, s.broken(t), s.text, s.claim) == "" {
			t.Errorf("%s passes for the broken program", s.name)
		}
	}
}

func TestNamesAndLayoutOfTheProgramDoNotMatter(t *testing.T) {
	s := load(t, "flags.backward")
	s.source = "// moved down\n\n" + strings.NewReplacer("flag", "wants", "critical", "inside").Replace(s.source)
	if reason := objection(t, s.correct(t), s.text, s.claim); reason != "" {
		t.Error(reason)
	}
}

// No stored proof has a line to spare.
func TestEveryPartOfAProofIsNeeded(t *testing.T) {
	for _, s := range storedCertificates(t) {
		p, lines := s.correct(t), slices.Collect(strings.Lines(s.text))
		for i, line := range lines {
			if !strings.HasPrefix(line, "constraint") && !strings.HasPrefix(line, "config") {
				continue
			}
			reason := objection(t, p, strings.Join(slices.Concat(lines[:i], lines[i+1:]), ""), s.claim)
			if !strings.Contains(reason, "no constraint holds") && !strings.Contains(reason, "not listed") {
				t.Errorf("%s without %q: %q", s.name, line, reason)
			}
		}
	}
}

func TestReasons(t *testing.T) {
	sc, pso, param := certificate.Options{Model: program.SC}, certificate.Options{Model: program.PSO}, certificate.Options{Param: true}
	for _, c := range []struct {
		name     string
		claim    certificate.Options
		old, new string // in the certificate, or else in the program
		want     string
	}{
		{name: "flags.backward", claim: sc},
		{name: "publish.forward-pso"},
		{name: "lock.any"},
		{name: "flags.backward-sc", want: "the proof is for sc, which says nothing about tso"},
		{name: "flags.forward", claim: pso, want: "the proof is for tso, which says nothing about pso"},
		{name: "flags.backward", claim: param, want: "for a fixed number of processes"},
		{name: "flags.backward", claim: pso, old: "model tso", new: "model pso", want: "a backward proof cannot be for pso"},
		{name: "pending.forward", old: "processes fixed", new: "processes any", want: "a forward proof cannot be for any number"},
		{name: "flags.backward", old: "processes fixed", new: "processes any", want: "the program does not allow that"},
		{name: "flags.backward", old: "shared flag[2]", new: "shared flag[3]", want: "has 2 shared variables, but the program has 3"},
		{name: "pending.backward", old: "Receiver[2]", new: "Receiver[3]", want: "has 3 processes, but the program has 4"},
		{name: "pending.backward", old: "role Sender 0\n", new: "role Sender 1\n", want: "process 1 has a role already"},
		{name: "lock.forward-sc", claim: sc, old: "count(Worker@critical) > 1", new: "Worker[1]@critical", want: "Worker[0] and Worker[1] share a role, but are not interchangeable"},
		{name: "lock.any", old: "role Worker 0 1 2 3", new: "role Worker 0", want: "looks at 1 copies of Worker, but must look at 3"},
		{name: "lock.any", old: "role Worker 0 1 2 3", new: "role Worker 1 0 2 3", want: "not the program's process declarations"},
		{name: "lock.any", old: "never", new: "process Other { skip }\nnever", want: "has 1 roles, but the program has 2"},
		{name: "lock.any", old: "state 2: 0 0", new: "state 2: 1 0", want: "Worker[0] starts in a state that the proof does not list"},
		{name: "lock.any", old: "state 4: 4 1", new: "state 4: 9 1", want: "although a locked instruction from state 2 (line 6) leaves the listed states"},
		{name: "lock.any", old: "cell held 0 1", new: "cell held 0", want: "leaves the listed states and values"},
		{name: "lock.any", old: "Worker@3 Worker@3", new: "Worker@3 Worker@3 Worker@3", want: "the bad configuration 'Worker@3 Worker@3'"},
		{name: "lock.any", old: "\nend", new: "\nconstraint Worker@2 Worker@2 Worker@2 Worker@2 Worker@2\nend", want: "constraint 3 holds an initial configuration"},
		{name: "lock.any", old: "Worker@2 Worker@3 held=0", new: "Worker@2 Worker@3 held=1", want: "constraint 1 is not closed: no constraint holds 'Worker@2 Worker@3 held=0'"},
		{name: "pending.any", old: "@2-3 data=0 ready=1", new: "@2 data=0 ready=1", want: "constraint 5 is not closed: no constraint holds 'Receiver@3 data=0 ready=1'"},
		{name: "pending.any", old: "cell busy 0 1", new: "cell busy 1", want: "busy may start as 0"},
		{name: "pending.any", old: "constraint Receiver@4 data=0\n", want: "by taking a view of memory"},
		{name: "pending.any", old: "\nend", new: "\nconstraint Receiver@3 <busy=1> <busy=0,1>\nend", want: "constraint 8 has a read that includes its neighbour"},
		{name: "publish.backward", old: "data: 0..2", new: "data: int", want: "data may start with more values than the proof considers"},
		{name: "flags.forward", old: "> 1", new: "> 0", want: "breaks 'never count(P@critical) > 0'"},
		{name: "flags.forward", old: "> 1", new: "+ 9223372036854775807 > 9223372036854775807", want: "a property overflows"},
		{name: "flags.backward", old: "> 1", new: "+ 9223372036854775807 > 9223372036854775807", want: "where a property overflows"},
		{name: "pending.forward", old: "assert data == 1", new: "assert data == 0", want: "leads to a violation"},
		{name: "publish.forward-pso", old: "memory 4: 2 1", new: "memory 4: 1 1", want: "flushing ready=1 of Sender"},
	} {
		s := load(t, c.name)
		if strings.Contains(s.text, c.old) {
			s.text = strings.Replace(s.text, c.old, c.new, 1)
		} else {
			s.source = strings.Replace(s.source, c.old, c.new, 1)
		}
		if got := objection(t, s.correct(t), s.text, c.claim); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s with %q for %q: got %q, want %q", c.name, c.new, c.old, got, c.want)
		}
	}
}

// Only a copy that the constraint does not list can make the write, and only with a locked instruction.
func TestFurtherCopiesAreUndone(t *testing.T) {
	p := build(t, "p.tso", "shared n: 0..3\nprocess W[2] { fetch_add(n, 1); assert true }")
	c := parse(t, proveFixed(t, p))
	c.Param = true
	if reason := objection(t, p, textOf(t, c), certificate.Options{}); !strings.Contains(reason, "enters it by a locked instruction") {
		t.Errorf("got %q", reason)
	}
}

func TestFinalPropertiesSeeEveryUnreadValue(t *testing.T) {
	const source = "shared x: 0..2 = any\nprocess P { skip }\nfinal x "
	_, text := prove(t.Context(), t, build(t, "p.tso", source+"!= 3"), verify.Options{Model: program.PSO})
	if reason := objection(t, build(t, "p.tso", source+"!= 2"), text, certificate.Options{}); !strings.Contains(reason, "breaks 'final x != 2'") {
		t.Errorf("got %q", reason)
	}
}

func TestAnEndedContextIsNoRejection(t *testing.T) {
	p := build(t, "p.tso", "shared n: 0..60\nprocess W[2] { loop { var v: 0..60 = any; n = v; assert n + n >= 0 } }")
	c := parse(t, proveFixed(t, p))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := certificate.Check(ctx, p, c, certificate.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestCheckerSharesNoCodeWithTheSearches(t *testing.T) {
	const module = "github.com/dualtso/dualtso/"
	trusted := []string{"certificate", "program", "ast", "internal/meter"}
	for _, folder := range trusted {
		pkg, err := gobuild.ImportDir(filepath.Join("..", folder), 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range pkg.Imports {
			if name, ours := strings.CutPrefix(path, module); ours && !slices.Contains(trusted, name) {
				t.Errorf("%s imports %s", folder, name)
			}
		}
	}
}
