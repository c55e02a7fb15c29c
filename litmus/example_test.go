package litmus_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/litmus"
)

func ExampleRun() {
	prog, err := compile.Text("sb.litmus", `X86_64 sb
{ }
 P0            | P1            ;
 movl $1,(x)   | movl $1,(y)   ;
 movl (y),%eax | movl (x),%eax ;
exists (0:rax=0 /\ 1:rax=0)`, compile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := litmus.Run(context.Background(), prog, litmus.Options{CompareSC: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Observation)
	for _, state := range result.States {
		fmt.Println(state.Values, "needs a store buffer:", state.Relaxed)
	}
	// Output:
	// Sometimes
	// [0 0] needs a store buffer: true
	// [0 1] needs a store buffer: false
	// [1 0] needs a store buffer: false
	// [1 1] needs a store buffer: false
}
