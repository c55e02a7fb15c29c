package certificate_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/dualtso/dualtso/certificate"
	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/verify"
)

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func build(t testing.TB, name, text string) *program.Program {
	t.Helper()
	p, err := compile.Text(name, text, compile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func textOf(t testing.TB, c *certificate.Certificate) string {
	t.Helper()
	text, err := c.Text()
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func parse(t testing.TB, text string) *certificate.Certificate {
	t.Helper()
	c, err := certificate.Read(t.Context(), bytes.NewBufferString(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return c
}

// objection reads and checks a certificate, and returns the reason for rejecting it, or "".
func objection(t testing.TB, p *program.Program, text string, opts certificate.Options) string {
	t.Helper()
	c, err := certificate.Read(t.Context(), strings.NewReader(text))
	if err == nil {
		err = certificate.Check(t.Context(), p, c, opts)
	}
	if rejection, ok := errors.AsType[*certificate.Rejection](err); ok {
		return rejection.Reason
	} else if err != nil {
		t.Fatal(err)
	}
	return ""
}

// prove verifies p, and returns the text of a certificate that has been checked if p is safe.
func prove(ctx context.Context, t testing.TB, p *program.Program, opts verify.Options) (verify.Verdict, string) {
	t.Helper()
	opts.Certificate, opts.NoNotes, opts.Jobs = true, true, 1
	result, err := verify.Verify(ctx, p, opts)
	if err != nil || (result.Certificate != nil) != (result.Verdict == verify.Safe) {
		t.Fatalf("%s: %v, certificate %v, error %v", p.Source.Name, result.Verdict, result.Certificate, err)
	}
	if result.Certificate == nil {
		return result.Verdict, ""
	}
	text := textOf(t, result.Certificate)
	if reason := objection(t, p, text, certificate.Options{Model: opts.Model, Param: opts.Param}); reason != "" {
		t.Fatalf("%s with %+v: %s\n%s\n%.5000s", p.Source.Name, opts, reason, p.Source.Text, text)
	}
	return verify.Safe, text
}

// proveFixed returns a backward proof of a safe program.
func proveFixed(t testing.TB, p *program.Program) string {
	t.Helper()
	verdict, text := prove(t.Context(), t, p, verify.Options{Engine: verify.Dual})
	if verdict != verify.Safe {
		t.Fatalf("%s is %v", p.Source.Name, verdict)
	}
	return text
}
