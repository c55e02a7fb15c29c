package linear

import "math/big"

// exact is a constraint in unbounded integers. The key constantTerm holds its constant.
type exact map[Var]*big.Int

const constantTerm Var = -1

// confirm derives a row again from its premises, and reports whether it says that a negative number
// is not negative. It takes only the weights and divisors from the search, and none of its sums.
func confirm(absurd *row) bool {
	derived := derive(absurd, map[*row]exact{})
	for v, coeff := range derived {
		if v != constantTerm && coeff.Sign() != 0 {
			return false
		}
	}
	return derived != nil && derived[constantTerm].Sign() < 0
}

// derive returns nil if a step of the derivation is not valid.
func derive(r *row, done map[*row]exact) exact {
	if sum, ok := done[r]; ok {
		return sum
	}
	sum := exact{}
	if r.premise != nil {
		sum[constantTerm] = big.NewInt(r.premise.Const)
		for _, t := range r.premise.Terms {
			sum[t.Var] = big.NewInt(t.Coeff)
		}
	}
	for i := 0; r.premise == nil && i < len(r.parents); i++ {
		parent := derive(r.parents[i], done)
		if parent == nil || r.weights[i] < 0 {
			return nil
		}
		for v, coeff := range parent {
			product := new(big.Int).Mul(coeff, big.NewInt(r.weights[i]))
			if earlier, ok := sum[v]; ok {
				product.Add(product, earlier)
			}
			sum[v] = product
		}
	}
	if r.divisor > 1 {
		for v, coeff := range sum {
			_, rest := coeff.DivMod(coeff, big.NewInt(r.divisor), new(big.Int))
			if v != constantTerm && rest.Sign() != 0 {
				return nil
			}
		}
	}
	done[r] = sum
	return sum
}
