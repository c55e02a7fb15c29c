package verify

import (
	"context"
	"fmt"

	"github.com/dualtso/dualtso/program"
)

// certify adds a certificate to a Safe result whose search left none, because the checker cannot follow
// the single buffer or most forward reductions. The searches that it can follow prove p again.
func certify(ctx context.Context, p *program.Program, opts Options, safe Result) (Result, error) {
	opts.Engine, opts.Disable = Auto, opts.Disable|program.PartialOrder
	again, err := decide(ctx, p, opts)
	again.Elapsed += safe.Elapsed
	switch {
	case err != nil:
		return Result{}, err
	case again.Verdict == Unsafe:
		return Result{}, fmt.Errorf("internal error: the %s engine says safe, but the %s engine has found a violation", safe.Engine, again.Engine)
	case again.Verdict == Unknown:
		again.Engine = safe.Engine
		again.Reason = fmt.Sprintf("%s while making a certificate; without one, the answer is safe", again.Reason)
		return again, nil
	}
	safe.Certificate, safe.Elapsed, safe.Memory = again.Certificate, again.Elapsed, again.Memory
	return safe, nil
}
