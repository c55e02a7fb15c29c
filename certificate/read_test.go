package certificate_test

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/dualtso/dualtso/certificate"
	"github.com/dualtso/dualtso/program"
)

func TestReadingKeepsAllButComments(t *testing.T) {
	comment := regexp.MustCompile(`  #.*`)
	for _, s := range storedCertificates(t) {
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s.text)
		if err != nil {
			t.Fatal(err)
		}
		want := comment.ReplaceAllString(s.text, "")
		for _, text := range []string{s.text, strings.TrimSpace(s.text), "\uFEFF" + strings.ReplaceAll(s.text, "\n", "\r\n"), utf16} {
			if got := textOf(t, parse(t, text)); got != want || !certificate.Begins(strings.NewReader(text)) {
				t.Errorf("%s reads as\n%s", s.name, got)
			}
		}
	}
}

func TestEveryCutIsNamed(t *testing.T) {
	for _, s := range storedCertificates(t) {
		p := s.correct(t)
		for length := range len(strings.TrimSpace(s.text)) {
			if reason := objection(t, p, s.text[:length], s.claim); !strings.Contains(reason, "cut short") {
				t.Fatalf("%s cut to %d bytes: %q", s.name, length, reason)
			}
		}
	}
}

func TestAwkwardNamesSurvive(t *testing.T) {
	s := load(t, "pending.any")
	c := parse(t, s.text)
	c.Cells[0].Name, c.Cells[1].Name, c.Cells[2].Name = "<a b>=#", "<a b>=#", ""
	c.Roles[0].Name, c.Roles[0].States[0].Note = "x@y\nend", "\nend"
	if reason := objection(t, s.correct(t), textOf(t, c), s.claim); reason != "" {
		t.Error(reason)
	}
}

func TestMalformedText(t *testing.T) {
	for _, c := range []struct{ name, old, new, want string }{
		{"lock.any", "dualtso", "process", "this is no certificate"},
		{"lock.any", "certificate 1", "certificate 2", "has version 2 of the format, and this release reads version 1"},
		{"lock.any", "certificate 1", "certificates 1", "line 1 of the certificate: expected 'dualtso certificate'"},
		{"lock.any", "model tso", "model arm", "line 2 of the certificate: expected one of sc, tso, pso"},
		{"lock.any", "width 8\n", "", "expected 'width'"},
		{"lock.any", "width 8", "width 0", "there is no width 0"},
		{"lock.any", "held 0 1", "held 0 0", "line 7 of the certificate: a value is listed twice"},
		{"lock.any", "held 0 1", "held 0 one", "expected a number, not 'one'"},
		{"lock.any", "cell held", "cell held\ncell held", "the name 'held' is taken"},
		{"lock.any", "Worker 0 1 2 3", "Worker", "too short"},
		{"lock.any", "Worker 0 1 2 3", "Worker 0 1 2 9", "process 3 has no role"},
		{"lock.any", "state 3:", "state 5:", "expected the number '3:'"},
		{"lock.any", "Worker@2", "Worker@2-9", "there is no state 9"},
		{"lock.any", "Worker@2", "Worker@3,2", "not in rising order"},
		{"lock.any", "Worker@2", "Guest@2", "there is no role 'Guest'"},
		{"lock.any", "Worker@2", "<held=0>", "follows its process"},
		{"lock.any", "held=0", "held=2", "2 is not among the values of held"},
		{"lock.any", "held=0", "held=0 held=1", "held is confined twice"},
		{"lock.any", "held=0", "held", "expected '='"},
		{"lock.any", "\nend", "\nconfig 0\nend", "expected 'end'"},
		{"lock.any", "\nend", "\nend\nconstraint", "text follows the end"},
		{"lock.forward-sc", "memory 1: 1", "memory 1: 1 1", "too long"},
		{"lock.forward-sc", "config 0 2/0 2/0", "config 2 2/0 2/0", "there is no memory 2"},
		{"lock.forward-sc", "config 0 2/0 2/0", "config 0 2/1 2/0", "there is no buffer 1"},
		{"lock.forward-sc", "config 0 2/0 2/0", "config 0 1/0 2/0", "there is no state 1"},
	} {
		s := load(t, c.name)
		if got := objection(t, s.correct(t), strings.Replace(s.text, c.old, c.new, 1), s.claim); !strings.Contains(got, c.want) {
			t.Errorf("%q for %q: got %q, want %q", c.new, c.old, got, c.want)
		}
	}
}

// FuzzCertificate demands that no text crashes the reader or the checker, or proves an unsafe program.
func FuzzCertificate(f *testing.F) {
	var correct, broken []*program.Program
	for _, s := range storedCertificates(f) {
		f.Add(s.text)
		correct, broken = append(correct, s.correct(f)), append(broken, s.broken(f))
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := certificate.Read(t.Context(), strings.NewReader(text))
		if _, rejected := errors.AsType[*certificate.Rejection](err); rejected {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		again := parse(t, textOf(t, c))
		for i, p := range correct {
			first, second := certificate.Check(ctx, p, c, certificate.Options{}), certificate.Check(ctx, p, again, certificate.Options{})
			if ctx.Err() == nil && (first == nil) != (second == nil) {
				t.Errorf("%v, but after writing it %v", first, second)
			}
			// Leaving out a store fence is a bug only under PSO.
			claim := certificate.Options{}
			if strings.Contains(p.Source.Text, "sfence") {
				claim.Model = program.PSO
			}
			if certificate.Check(ctx, broken[i], c, claim) == nil {
				t.Errorf("accepted for\n%s", broken[i].Source.Text)
			}
		}
	})
}
