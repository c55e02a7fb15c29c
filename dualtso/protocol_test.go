package dualtso

import (
	"testing"

	"github.com/dualtso/dualtso/certificate"
	"github.com/dualtso/dualtso/internal/randprog"
	"github.com/dualtso/dualtso/program"
)

// A guess that covers too much rarely changes the verdict, so each proof is checked too.
func TestStrategiesOnRandomProtocols(t *testing.T) {
	for _, seed := range randprog.Seeds(300) {
		for _, question := range randprog.Questions(seed, program.TSO) {
			p := question.Compile()
			for _, opts := range everyStrategy {
				var objection error
				opts.Proved = func(c *certificate.Certificate) {
					objection = certificate.Check(t.Context(), p, c, certificate.Options{})
				}
				if outcome, err := Search(t.Context(), p, opts); err != nil || objection != nil || (outcome.Run != nil) != question.Unsafe {
					t.Fatalf("%s with %+v: run %v, error %v, objection %v\n%s", question.Name, opts, outcome.Run != nil, err, objection, question.Text)
				}
			}
		}
	}
}
