package main

import "testing"

func TestFewestFences(t *testing.T) {
	for _, test := range []struct {
		answer       func(run) string
		output, want string
	}{
		{memoraxFewest, "Synchronization sets:\n#0: {A, B, C, D}\n#1: {A, (B|C), D}\n", "3"},
		{memoraxFewest, "#0: {}\n", "0"},
		{memoraxFewest, "Found 0 synchronization sets.\n", unfixable},
		{memoraxFewest, "what(): std::bad_alloc\n", outOfMemory},
		{dualtsoFewest, `{"verdict":"fixed","cost":4}`, "4"},
		{dualtsoFewest, `{"verdict":"unknown","cost":4}`, unknown},
		{dualtsoFewest, `{"verdict":"unfixable"}`, unfixable},
		{dualtsoFewest, "usage", failed},
	} {
		if got := test.answer(run{output: []byte(test.output)}); got != test.want {
			t.Errorf("%q: got %s, want %s", test.output, got, test.want)
		}
	}
}
