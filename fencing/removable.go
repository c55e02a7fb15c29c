package fencing

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// lockedWrite is how .rmm files spell a fence for Memorax. Removing it leaves the plain write.
const lockedWrite = "locked write"

func isExisting(edge *program.Edge) bool {
	fence := edge.Op == program.Fence || edge.Op == program.StoreFence
	return fence && edge.Text != addedText || edge.Op == program.Lock && edge.Text == lockedWrite
}

func existingFences(prog *program.Program) (fences []Existing) {
	for _, process := range prog.Processes {
		for _, edge := range edgesOf(process.Code) {
			if isExisting(edge) {
				fences = append(fences, Existing{edge.Pos, edge.Text})
			}
		}
	}
	slices.SortFunc(fences, func(a, b Existing) int { return cmp.Compare(a.Pos, b.Pos) })
	return slices.Compact(fences)
}

// without returns prog with the existing fence at pos made a step that does nothing.
func without(prog *program.Program, pos ast.Pos) *program.Program {
	codes := map[*program.Code]*program.Code{}
	return recode(prog, func(process int) *program.Code {
		original := prog.Processes[process].Code
		if codes[original] == nil {
			codes[original] = cloneCode(original)
			for _, edge := range edgesOf(codes[original]) {
				if edge.Pos == pos && (isExisting(edge) || edge.Op == program.Commit) {
					edge.Op = program.Skip
				}
			}
		}
		return codes[original]
	})
}

// removable takes the existing fences out of a safe program in source order, each if the program stays
// safe. A single search gets no more than the allowance.
func (p *prover) removable(ctx context.Context, prog *program.Program, allowance time.Duration) (removed, unchecked []Existing, err error) {
	for _, fence := range existingFences(prog) {
		trial := without(prog, fence.Pos)
		trialCtx, cancel := context.WithTimeout(ctx, allowance)
		run, err := p.counterexample(trialCtx, trial)
		cancel()
		switch {
		case err != nil && !isLimit(ctx, err):
			return nil, nil, err
		case err != nil:
			unchecked = append(unchecked, fence)
		case run == nil:
			prog, removed = trial, append(removed, fence)
		}
	}
	return removed, unchecked, nil
}
