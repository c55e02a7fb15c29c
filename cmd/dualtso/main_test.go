package main

import (
	"bufio"
	"errors"
	"flag"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the golden output in the scripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"dualtso": main})
}

// TestScripts runs testdata/scripts, each in a folder that holds testdata/models.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/scripts",
		UpdateScripts: *update,
		Setup:         func(env *testscript.Env) error { return os.CopyFS(env.WorkDir, os.DirFS("testdata/models")) },
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "steady": steady},
	})
}

// exits is the script command "exits CODE ARGUMENT...", which runs dualtso.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if got := strconv.Itoa(exitCodeOf(ts.Exec("dualtso", args[1:]...))); got != args[0] {
		ts.Fatalf("exit code %s, want %s", got, args[0])
	}
}

// steady is the script command that blanks the measurements in the last output.
func steady(ts *testscript.TestScript, _ bool, _ []string) {
	text := ts.ReadFile("stdout")
	text = regexp.MustCompile(`[\d,]+ (configuration|verification)s?, [^)]*`).ReplaceAllString(text, "STATISTICS")
	text = regexp.MustCompile(`("(configurations|searches|seconds|memory_bytes)":)[-+e.\d]+`).ReplaceAllString(text, "${1}0")
	_, err := io.WriteString(ts.Stdout(), text)
	ts.Check(err)
}

func exitCodeOf(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	if err != nil {
		return -1
	}
	return 0
}

func TestInterrupt(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send an interrupt to one process")
	}
	for _, endless := range []string{"endless.tso", standardInput} {
		cmd := exec.CommandContext(t.Context(), "dualtso", "verify", "--engine", "store", "sb.tso", endless, "sb.tso")
		cmd.Dir = "testdata/models"
		_, inErr := cmd.StdinPipe()
		pipe, outErr := cmd.StdoutPipe()
		if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
			t.Fatal(err)
		}
		// The first verdict shows that the process is listening for signals.
		out := bufio.NewReader(pipe)
		first, readErr := out.ReadString('\n')
		if err := errors.Join(readErr, cmd.Process.Signal(os.Interrupt)); err != nil {
			t.Fatal(err)
		}
		rest, err := io.ReadAll(out)
		want := regexp.MustCompile(`^sb.tso: safe .*\n` + endless + `: unknown: interrupted.*\nsb.tso: unknown: interrupted\n$`)
		if code := exitCodeOf(cmd.Wait()); err != nil || code != 3 || !want.MatchString(first+string(rest)) {
			t.Errorf("exit code %d, error %v, output:\n%s%s", code, err, first, rest)
		}
	}
}
