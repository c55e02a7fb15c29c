package fencing

import (
	"strings"
	"testing"

	"github.com/dualtso/dualtso/program"
)

func TestLitmusEdits(t *testing.T) {
	const start = "X86_64 t\n{ 1:rbx=1 }\n P0            | P1            ;\n"
	for name, c := range map[string]struct {
		opts Options
		text string // added are the lines that start with +, and what stands between two ~
	}{
		"rows": {Options{}, start + ` movl $1,(x)   | movl $1,(y)   ; (* stores *)
+ mfence        |               ;
+               | mfence        ;
 movl (y),%eax | movl (x),%eax ;
exists (0:rax=0 /\ 1:rax=0)
`},
		"writes": {Options{At: Writes}, start + ` incl (x)      | xchgl %ebx,(y) ;
+ mfence        |               ;
 movl (y),%eax | movl (x),%eax ;
filter 0:rax=0
exists 1:rax=0
`},
		"join": {Options{}, start + ` cmpl $0,(z)   | movl $1,(z)   ;
 je A          | lock incl (y) ;
 movl $1,(x)   | movl (x),%eax ;
 jmp B         |               ;
 A: movl $2,(x)|               ;
 B: ~mfence        |               ;
 ~movl (y),%eax | ;
exists (0:rax=0 /\ 1:rax=0)
`},
		"pso": {withModel(program.PSO), start + ` movl $1,(x)   | movl (y),%eax ;
+ sfence        |               ;
 movl $1,(y)   | movl (x),%ebx ;
exists (1:rax=1 /\ 1:rbx=0)
`},
	} {
		var before, after strings.Builder
		for line := range strings.Lines(c.text) {
			added, isNew := strings.CutPrefix(line, "+")
			if after.WriteString(added); !isNew {
				before.WriteString(line)
			}
		}
		text := before.String()
		if parts := strings.Split(text, "~"); len(parts) == 3 {
			text = parts[0] + parts[2]
		}
		file := parse(t, name+".litmus", text)
		got, err := Apply(t.Context(), file, find(t, file, c.opts).Fences, c.opts)
		if want := strings.ReplaceAll(after.String(), "~", ""); err != nil || got != want {
			t.Errorf("%s: error %v, got\n%s\nwant\n%s", name, err, got, want)
		}
	}
}

func withModel(model program.Model) (opts Options) {
	opts.Verify.Model = model
	return opts
}
