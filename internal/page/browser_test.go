package page_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/dualtso/dualtso/internal/report"
	"github.com/dualtso/dualtso/parser"
)

// browser is the context of the one Chromium that all tests share, or nil if none is installed.
var browser context.Context

func TestMain(m *testing.M) {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			defer launch(path)()
			break
		}
	}
	m.Run()
}

func launch(path string) (stop func()) {
	// The defaults switch background networking off.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.StartTimeout(patience))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	browser, _ = chromedp.NewContext(allocator)
	return release
}

// patience only keeps a broken page from hanging the tests.
const patience = 2 * time.Minute

// tab is a page in the browser. The test fails if it logs anything or requests anything but itself.
type tab struct {
	*testing.T
	ctx context.Context
}

func open(t *testing.T, reports ...report.Report) tab {
	t.Helper()
	b := newTab(t)
	b.load(reports...)
	return b
}

func newTab(t *testing.T) tab {
	t.Helper()
	if browser == nil {
		t.Skip("no Chromium on PATH; on Debian: apt-get install chromium")
	}
	if err := chromedp.Do(browser); err != nil {
		t.Fatal(err)
	}
	ctx, closeTab := chromedp.NewContext(browser)
	ctx, cancel := context.WithTimeout(ctx, patience)
	b := tab{t, ctx}
	var lock sync.Mutex
	var strays []string
	b.must(chromedp.Listen(ctx, func(event any) {
		lock.Lock()
		defer lock.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if e.Type != network.ResourceTypeDocument || e.Request.URL != e.DocumentURL {
				strays = append(strays, "request for "+e.Request.URL)
			}
		case *runtime.EventExceptionThrown:
			strays = append(strays, e.ExceptionDetails.Exception.Description)
		case *log.EventEntryAdded:
			strays = append(strays, e.Entry.Text)
		}
	}))
	t.Cleanup(func() {
		closeTab()
		cancel()
		lock.Lock()
		defer lock.Unlock()
		for _, stray := range strays {
			t.Error(stray)
		}
	})
	b.resize(1280, 800)
	return b
}

func (b tab) load(reports ...report.Report) {
	b.Helper()
	html, err := report.HTML(reports, report.Invocation{
		Generator: "dualtso", Defines: map[string]string{"FENCE": "false"},
		FormatOf: func(string) parser.Format { return parser.TSO },
	})
	b.must(err)
	path := filepath.Join(b.TempDir(), "report.html")
	b.must(os.WriteFile(path, []byte(html), 0o644))
	b.do(chromedp.Navigate((&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()))
}

func (b tab) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	b.must(chromedp.Do(b.ctx, actions...))
}

func (b tab) resize(width, height int64) { b.do(chromedp.EmulateViewport(width, height)) }
func (b tab) press(keys string)          { b.do(chromedp.KeyEvent(keys)) }
func (b tab) click(selector string)      { b.do(chromedp.Click(chromedp.CSS(selector))) }

func evaluate[T any](b tab, script string) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	b.must(err)
	return value
}

func all(selector string) string {
	quoted, _ := json.Marshal(selector)
	return fmt.Sprintf("[...document.querySelectorAll(%s)]", quoted)
}

func (b tab) texts(selector string) []string {
	b.Helper()
	return evaluate[[]string](b, all(selector)+".map(e => e.textContent)")
}

// expect compares the text of every element that matches.
func (b tab) expect(selector string, want ...string) {
	b.Helper()
	if got := b.texts(selector); !slices.Equal(got, want) {
		b.Errorf("%s: got %q, want %q", selector, got, want)
	}
}

type box struct{ Left, Right, Top, Bottom float64 }

// boxes waits for a frame first, since the page draws its arrows after layout.
func (b tab) boxes(selector string) []box {
	b.Helper()
	const edges = ".map(e => e.getBoundingClientRect()).map(r => ({Left: r.left, Right: r.right, Top: r.top, Bottom: r.bottom}))"
	return evaluate[[]box](b, "new Promise(done => requestAnimationFrame(() => setTimeout(done))).then(() => "+all(selector)+edges+")")
}

// expectInSight checks that nothing covers the middle of the element, and that it is in the window.
func (b tab) expectInSight(selector string) {
	b.Helper()
	const onTop = `.map(e => {
		const r = e.getBoundingClientRect();
		return e.contains(document.elementFromPoint(r.x + r.width / 2, r.y + r.height / 2));
	})`
	if got := evaluate[[]bool](b, all(selector)+onTop); !slices.Equal(got, []bool{true}) {
		b.Errorf("%s is not in sight: %v", selector, got)
	}
}
