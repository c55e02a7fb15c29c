package main

// exitCode is the status of the process, and of each file on the way there.
type exitCode int

const (
	exitHolds exitCode = iota
	exitBroken
	exitError
	exitUnknown
)

// combine returns the code for two files: the first of error, broken, unknown and holds.
func (c exitCode) combine(other exitCode) exitCode {
	rank := [...]int{exitHolds: 0, exitUnknown: 1, exitBroken: 2, exitError: 3}
	if rank[other] > rank[c] {
		return other
	}
	return c
}
