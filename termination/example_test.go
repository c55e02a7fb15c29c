package termination_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/termination"
)

// The proof is a ranking argument, so the counter needs no bound.
func ExampleCheck() {
	prog, err := compile.Text("countdown.tso", `
		shared jobs: int = any
		process Worker[3] { while jobs > 0 { fetch_add(jobs, -1) } }`, compile.Options{AllowNoProperty: true})
	if err != nil {
		log.Fatal(err)
	}
	result, err := termination.Check(context.Background(), prog, termination.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict, "because", result.Argument.Lemmas[0].Rank, "falls")
	// Output: terminates because jobs falls
}

// If both raise their flags before either looks, they wait for each other however fair the scheduler.
func ExampleCheck_fair() {
	prog, err := compile.Text("polite.tso", `
		shared flag[2]: bool
		process P[i in 0..1] { flag[i] = true; await !flag[1 - i]; flag[i] = false }`, compile.Options{AllowNoProperty: true})
	if err != nil {
		log.Fatal(err)
	}
	result, err := termination.Check(context.Background(), prog, termination.Options{Fair: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict, "with memory", result.Lasso.Events[result.Lasso.Loop].Memory)
	// Output: diverges with memory [1 1]
}
