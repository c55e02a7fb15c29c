package fencing_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dualtso/dualtso/fencing"
	"github.com/dualtso/dualtso/parser"
)

func Example() {
	file, err := parser.Parse("sb.tso", []byte(`shared flag[2]: bool
process P[i in 0..1] {
    flag[i] = true
    var saw = flag[1 - i]
}
final P[0].saw || P[1].saw`), parser.TSO)
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	result, err := fencing.Find(ctx, file, fencing.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, fence := range result.Fences {
		fmt.Printf("%v by a fence %v line %d\n", result.Verdict, fence.Side, file.Source.Line(fence.Pos))
	}
	text, err := fencing.Apply(ctx, file, result.Fences, fencing.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(text)
	// Output:
	// fixed by a fence after line 3
	// shared flag[2]: bool
	// process P[i in 0..1] {
	//     flag[i] = true
	//     fence
	//     var saw = flag[1 - i]
	// }
	// final P[0].saw || P[1].saw
}
