package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	// codeBlock captures the language of a block, the file name that may follow it, and the text.
	codeBlock = regexp.MustCompile("(?ms)^```(\\w*) ?(\\S*)\n(.*?)^```$")
	// statistic is what may differ between runs, or after an engine has been tuned.
	statistic = regexp.MustCompile(`\w+ engine|[\d,]+ (configuration|verification|constraint)s?|[\d.]+ m?s\b`)
)

// TestDocs follows each page as a reader would, in a folder that holds the examples. It saves each
// block that names a file, and runs the commands of each console block.
func TestDocs(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	if len(pages) == 0 {
		t.Fatal("no pages")
	}
	for _, page := range append(pages, "../../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			dir := t.TempDir()
			if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../../examples")); err != nil {
				t.Fatal(err)
			}
			for _, block := range codeBlock.FindAllStringSubmatch(string(text), -1) {
				if language, file, body := block[1], block[2], block[3]; language == "console" {
					replay(t, dir, body)
				} else if file != "" {
					if err := os.WriteFile(filepath.Join(dir, file), []byte(body), 0o644); err != nil {
						t.Fatal(err)
					}
				}
			}
		})
	}
}

// replay runs each "$ dualtso" line of a transcript. In the output below it, "..." stands for any text.
func replay(t *testing.T, dir, transcript string) {
	for _, exchange := range strings.Split("\n"+transcript, "\n$ ")[1:] {
		line, shown, _ := strings.Cut(exchange, "\n")
		words := strings.Fields(line)
		if words[0] != "dualtso" || strings.ContainsAny(line, `|<>*'"`) {
			t.Fatalf("%q needs a shell; put it in an sh block", line)
		}
		cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
		// On one core the same engine always wins, so the run that is shown is always the same.
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOMAXPROCS=1")
		out, err := cmd.CombinedOutput()
		want := strings.ReplaceAll(regexp.QuoteMeta(withoutStatistics(shown)), `\.\.\.`, `(?s:.*)`)
		if !regexp.MustCompile("^" + want + "$").MatchString(withoutStatistics(string(out))) {
			t.Errorf("%s (%v) printed\n%s\nbut the page shows\n%s", line, err, out, shown)
		}
	}
}

func withoutStatistics(output string) string {
	return statistic.ReplaceAllString(strings.TrimSpace(output), "#")
}
