package scc

import (
	"math/rand/v2"
	"testing"
)

func TestComponentsMatchReachability(t *testing.T) {
	const n = 9
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		var arcs [n][2]int
		var reaches [n][n]bool
		for from := range n {
			reaches[from][from] = true
			for i := range arcs[from] {
				if arcs[from][i] = random.IntN(n+4) - 4; arcs[from][i] >= 0 {
					reaches[from][arcs[from][i]] = true
				}
			}
		}
		for i := range n * n * n {
			via, from, to := i/n/n, i/n%n, i%n
			reaches[from][to] = reaches[from][to] || reaches[from][via] && reaches[via][to]
		}
		var number [n]int
		count := 0
		Graph{n, func(int) int { return 2 }, func(node, arc int) int { return arcs[node][arc] }}.Components(func(nodes []int32) {
			count++
			for _, node := range nodes {
				number[node] = count
			}
		})
		for i := range n * n {
			from, to := i/n, i%n
			together := reaches[from][to] && reaches[to][from]
			if number[from] == 0 || together != (number[from] == number[to]) || reaches[from][to] && number[from] < number[to] {
				t.Fatalf("arcs %v give components %v", arcs, number)
			}
		}
	}
}
