package verify_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/verify"
)

// A's read may pass its write, unless a fence stands between them.
func ExampleVerify() {
	const model = `const FENCE = true
shared x, y: 0..1
process A {
	x = 1
	if FENCE { fence }
	var r = y
}
process B { y = 1; fence; var r = x }
final A.r == 1 || B.r == 1`

	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for _, fence := range []string{"true", "false"} {
		prog, err := compile.Text("sb.tso", model, compile.Options{Defines: map[string]string{"FENCE": fence}})
		if err != nil {
			log.Fatal(err)
		}
		result, err := verify.Verify(ctx, prog, verify.Options{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("FENCE=%s: %v\n", fence, result.Verdict)
		if trace := result.Trace; trace != nil {
			fmt.Println(trace.Violation.Message)
			for _, o := range trace.Overtakes {
				fmt.Println("line", prog.Source.Line(trace.Events[o.Access].Pos), "passed line", prog.Source.Line(trace.Events[o.Store].Pos))
			}
		}
	}
	// Output:
	// FENCE=true: safe
	// FENCE=false: unsafe
	// final A.r == 1 || B.r == 1 is violated
	// line 6 passed line 4
}

// Passing a message needs stores to stay in order, which TSO promises and PSO does not.
func ExampleVerify_models() {
	prog, err := compile.Text("mp.tso", `
		shared data, ready: bool
		process Sender { data = true; ready = true }
		process Receiver { await ready; assert data }`, compile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, model := range []program.Model{program.SC, program.TSO, program.PSO} {
		result, err := verify.Verify(context.Background(), prog, verify.Options{Model: model})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(model, result.Verdict)
	}
	// Output:
	// sc safe
	// tso safe
	// pso unsafe
}

// With Param the number of copies in the source does not matter.
func ExampleVerify_param() {
	prog, err := compile.Text("lock.tso", `
		shared held: bool
		process Worker[2] {
			loop {
				await !xchg(held, true)
			critical:
				held = false
			}
		}
		never count(Worker@critical) > 1`, compile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := verify.Verify(context.Background(), prog, verify.Options{Param: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict, "for any number of workers")
	// Output: safe for any number of workers
}
