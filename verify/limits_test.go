package verify_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/tso"
	"github.com/dualtso/dualtso/verify"
)

// endless is safe, but has infinitely many values, so no engine ever answers.
const endless = `
shared x, y: int
process P { loop { x = y + 2 } }
process Q { loop { y = x + 2; assert y % 2 == 0 } }`

var everyEngine = []verify.Engine{verify.Auto, verify.Dual, verify.Store, verify.Single}

// expectUnknown runs every engine on the endless program, until the context or an option stops it.
func expectUnknown(t *testing.T, reason error, prepare func(*verify.Options) (context.Context, context.CancelFunc)) {
	p := build(t, "endless.tso", endless)
	for _, engine := range everyEngine {
		for _, jobs := range []int{0, 1} {
			opts := verify.Options{Engine: engine, Jobs: jobs}
			ctx, cancel := prepare(&opts)
			result, err := verify.Verify(ctx, p, opts)
			cancel()
			if err != nil || result.Verdict != verify.Unknown || result.Reason != reason.Error() || result.Engine != engine {
				t.Errorf("%s: got %+v and %v, want unknown because of %q", describe(opts), result, err, reason)
			}
		}
	}
}

func TestDeadline(t *testing.T) {
	expectUnknown(t, context.DeadlineExceeded, func(*verify.Options) (context.Context, context.CancelFunc) {
		return context.WithTimeout(context.Background(), brief)
	})
}

func TestCancelledBeforeTheStart(t *testing.T) {
	expectUnknown(t, context.Canceled, func(*verify.Options) (context.Context, context.CancelFunc) {
		ctx, cancel := context.WithCancel(context.Background())
		cancel()
		return ctx, cancel
	})
}

func TestProgressCanCancel(t *testing.T) {
	enough := errors.New("enough")
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	result, err := verify.Verify(ctx, build(t, "endless.tso", endless), verify.Options{Progress: func(s verify.Statistics) {
		if s.Configurations > 0 {
			cancel(enough)
		}
	}})
	if err != nil || result.Verdict != verify.Unknown || result.Reason != enough.Error() || result.Configurations == 0 {
		t.Errorf("got %+v and %v, want unknown with the cause and statistics", result, err)
	}
}

func TestMemoryLimit(t *testing.T) {
	expectUnknown(t, meter.ErrMemory, func(opts *verify.Options) (context.Context, context.CancelFunc) {
		runtime.GC()
		opts.MaxMemory = meter.Held() + 1<<20
		return context.WithTimeout(context.Background(), ample)
	})
}

// A read-only block has exponentially many predecessors under the single buffer.
func TestDeadlineWithinOneStep(t *testing.T) {
	var cells, reads string
	for i := range 16 {
		cells, reads = cells+fmt.Sprintf(" x%d = 0 : [0:1]", i), reads+fmt.Sprintf("read: x%d = 1; ", i)
	}
	p := build(t, "wide.rmm", "forbidden SEEN * data"+cells+" process text locked { "+reads+"}; SEEN: nop"+
		" process registers $i = * : [0:15] text write: [$i] := 1")
	if result := mustRun(t, p, verify.Options{Engine: verify.Single}, brief); result.Verdict == verify.Unsafe {
		t.Error("one store cannot set sixteen cells")
	}
}

func TestUnsupportedModels(t *testing.T) {
	p := build(t, "endless.tso", endless)
	for _, opts := range []verify.Options{
		{Engine: verify.Dual, Model: program.PSO},
		{Engine: verify.Single, Model: program.PSO},
		{Engine: verify.Single, Model: program.SC},
	} {
		if result, err := run(p, opts, ample); err == nil || !strings.Contains(err.Error(), "does not support") || result.Verdict != verify.Unknown {
			t.Errorf("%s: got %v and %v, want an error", describe(opts), result.Verdict, err)
		}
	}
}

// Each access of a block takes stack, and Go cannot recover when that runs out.
func TestLongBlockGivesUnknown(t *testing.T) {
	p := build(t, "p.tso", "shared x: 0..1\nprocess P { atomic { for i in 0..20000000 { x = 1 } }; assert x == 0 }")
	result := mustRun(t, p, verify.Options{Engine: verify.Store}, ample)
	if want := "a block makes more than 131072 accesses"; result.Reason != want {
		t.Errorf("got %v %q, want unknown: %s", result.Verdict, result.Reason, want)
	}
}

// The program has one configuration, so all the work lies in trying its initial values on the property.
func TestCancelWithinALargeProperty(t *testing.T) {
	p := build(t, "p.tso", "shared a[4]: bool = any\nprocess P { skip }\nfinal forall i in 0..29999: a[i % 4] || !a[i % 4]")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := tso.Search(ctx, p, tso.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v, want %v", err, context.Canceled)
	}
}
