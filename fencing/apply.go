package fencing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// ErrUnproved says that a limit kept an edited text from being verified.
var ErrUnproved = errors.New("the edited program was not verified")

// Apply returns the text of file with the fences that Find gave for it under the same options. It only
// inserts, and fails unless it has proved that very text safe.
//
// Under Writes a fence is for one process, but its edit is for all that share the text.
func Apply(ctx context.Context, file *ast.File, fences []Fence, opts Options) (string, error) {
	text, err := insert(ctx, file, fences, opts)
	var run *Run
	if err == nil {
		var prog *program.Program
		if prog, err = compileText(file, text, opts); err != nil {
			return "", fmt.Errorf("the edited program does not compile: %v", err)
		}
		run, err = (&prover{opts: opts.Verify}).counterexample(ctx, prog)
	}
	switch {
	case err != nil && isLimit(ctx, err):
		return "", fmt.Errorf("%w: %v", ErrUnproved, err)
	case err != nil:
		return "", err
	case run != nil:
		return "", errors.New("the edited program is unsafe: " + run.Trace.Violation.Message)
	}
	return text, nil
}

func insert(ctx context.Context, file *ast.File, fences []Fence, opts Options) (string, error) {
	var gaps []*gap
	if opts.At == Writes {
		var err error
		if gaps, err = fittingGaps(ctx, file); err != nil {
			return "", err
		}
	}
	l := layoutOf(file)
	var fillings []filling
	for _, fence := range fences {
		f := filling{fence.gap, l.word(fence.Kind)}
		if f.gap == nil {
			f.gap = l.gapForWrite(fence.Pos, gaps, opts.Verify.Model)
		}
		if f.gap == nil {
			return "", &ast.Error{Source: file.Source, Pos: fence.Pos, Message: "a fence after this write does not fit every use of its macro",
				Hint: "without --at writes, a fence can go next to the call"}
		}
		if i := slices.IndexFunc(fillings, func(other filling) bool { return other.edit == f.edit }); i < 0 {
			fillings = append(fillings, f)
		} else if fence.Kind == Full {
			fillings[i] = f
		}
	}
	return fill(l.text, fillings).text, nil
}

// gapForWrite prefers a locked write, which Memorax can read. Under PSO that would be two fences, one
// on each side of the write.
func (l layout) gapForWrite(pos ast.Pos, gaps []*gap, model program.Model) *gap {
	if l.rmm && model != program.PSO && strings.HasPrefix(l.text[pos-1:], "write") {
		return &gap{rank: len(l.text), edit: edit{{at: pos, text: "locked "}}}
	}
	if i := slices.IndexFunc(gaps, func(g *gap) bool { return g.follows == pos }); i >= 0 {
		return gaps[i]
	}
	return nil
}
