package certificate_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/dualtso/dualtso/certificate"
	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/verify"
)

// A proof is saved, read back, and checked against two claims, of which it covers only the first.
func Example() {
	ctx := context.Background()
	prog, err := compile.Text("mp.tso", `
		shared data, ready: bool
		process Sender { data = true; ready = true }
		process Receiver { await ready; assert data }`, compile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := verify.Verify(ctx, prog, verify.Options{Certificate: true})
	if err != nil || result.Verdict != verify.Safe {
		log.Fatal(result.Verdict, err)
	}
	saved, err := result.Certificate.Text()
	if err != nil {
		log.Fatal(err)
	}

	proof, err := certificate.Read(ctx, bytes.NewReader(saved))
	if err != nil {
		log.Fatal(err)
	}
	for _, model := range []program.Model{program.TSO, program.PSO} {
		err := certificate.Check(ctx, prog, proof, certificate.Options{Model: model})
		if _, rejected := errors.AsType[*certificate.Rejection](err); err != nil && !rejected {
			log.Fatal(err)
		}
		fmt.Printf("proves safety under %v: %t\n", model, err == nil)
	}
	// Output:
	// proves safety under tso: true
	// proves safety under pso: false
}
