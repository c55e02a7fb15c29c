package compile_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/program"
)

func FuzzTSO(f *testing.F)    { fuzz(f, ".tso") }
func FuzzRMM(f *testing.F)    { fuzz(f, ".rmm") }
func FuzzLitmus(f *testing.F) { fuzz(f, ".litmus") }

func fuzz(f *testing.F, extension string) {
	for _, c := range cases(f, "*"+extension) {
		f.Add(strings.TrimSpace(c.text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		prog, err := compile.Text("fuzz"+extension, text, compile.Options{AllowNoProperty: true})
		if err == nil {
			if problem := malformed(prog); problem != "" {
				t.Fatal(problem)
			}
		} else if found, ok := errors.AsType[*ast.Error](err); !ok || found.Error() == "" || int(found.Pos) > len(found.Source.Text)+1 {
			t.Fatalf("bad error %#v", err)
		}
	})
}

// malformed names a rule of the program form that prog breaks, if there is one.
func malformed(prog *program.Program) string {
	for _, process := range prog.Processes {
		for i, register := range process.Code.Registers {
			if !register.Domain.Contains(process.Init[i]) {
				return "a register starts outside its domain"
			}
		}
		if problem := malformedCode(process.Code, len(prog.Cells)); problem != "" {
			return problem
		}
	}
	return ""
}

func malformedCode(code *program.Code, cells int) string {
	within := func(ref program.Ref, n int) bool { return ref.Base >= 0 && ref.Base+max(ref.Len, 1) <= n }
	block := map[int]program.Op{0: program.Skip} // for each node reached, what opened its block
	for queue := []int{0}; len(queue) > 0; queue = queue[1:] {
		node, open := code.Nodes[queue[0]], block[queue[0]]
		if open != program.Skip && (node.Labels != nil || node.Edges == nil) {
			return "a label or an end inside a block"
		}
		for _, edge := range node.Edges {
			after, valid := open, edge.Pos != 0
			switch edge.Op {
			case program.Lock, program.Snapshot:
				after, valid = edge.Op, valid && open == program.Skip
			case program.Commit:
				after, valid = program.Skip, valid && open != program.Skip
			case program.Fence, program.StoreFence:
				valid = valid && open == program.Skip
			case program.Store:
				valid = valid && open != program.Snapshot && within(edge.Cell, cells)
			case program.Load:
				valid = valid && within(edge.Cell, cells) && within(edge.Reg, len(code.Registers))
			case program.Assign, program.Choose:
				valid = valid && within(edge.Reg, len(code.Registers))
			}
			edge.Expr.Walk(func(e *program.Expr) {
				valid = valid && (e.Op != program.Register || within(e.Ref, len(code.Registers)))
			})
			known, reached := block[edge.To]
			if !valid || reached && known != after {
				return "an edge is out of place"
			}
			if !reached {
				block[edge.To], queue = after, append(queue, edge.To)
			}
		}
	}
	for n, node := range code.Nodes {
		if _, reached := block[n]; !reached && node.Labels == nil {
			return "an unreachable node without a label"
		}
	}
	return ""
}
