package program

import "github.com/dualtso/dualtso/ast"

// Question asks for the final states of a program. Its expressions are like those of a Final
// property.
type Question struct {
	Name  string
	Shown []Observed // what makes up a state
	// Filter, unless nil, leaves out the runs at whose end it does not hold.
	Filter *Expr
	// Mode and Condition make a claim about the states. The Condition depends only on what is Shown.
	Mode      ast.ClaimMode
	Condition *Expr
	Text      string // the Condition, spelled out
}

// Observed is a register, a cell or a whole array in a final state.
type Observed struct {
	Name   string
	Values []*Expr
	Array  bool
	Domain Domain
}
