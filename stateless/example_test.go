package stateless_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/stateless"
)

// Store buffers allow one more execution, in which both reads miss the other's write.
func ExampleExplore() {
	prog, err := compile.Text("sb.tso", `
		shared x, y: 0..1
		process A { x = 1; var r = y }
		process B { y = 1; var r = x }
		final x == 1 && y == 1`, compile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, model := range []stateless.Model{stateless.SC, stateless.TSO} {
		result, err := stateless.Explore(context.Background(), prog, stateless.Options{Model: model, NoReductions: true})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%v: %v in %d executions\n", model, result.Verdict, result.Executions)
	}
	// Output:
	// sc: safe in 3 executions
	// tso: safe in 4 executions
}
