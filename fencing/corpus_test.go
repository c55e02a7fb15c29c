package fencing

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// TestCorpus uses the optional corpus beside the repository. Its table lists every minimal set of writes.
func TestCorpus(t *testing.T) {
	corpus := filepath.Join("..", "..", "shared", "corpus")
	table, err := os.ReadFile(filepath.Join(corpus, "fences", "fences.tsv"))
	if err != nil {
		t.Skip(err)
	}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		fields := strings.Split(row, "\t")
		t.Run(fields[0], func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join(corpus, fields[0]))
			check(t, err)
			file := parse(t, fields[0], string(text))
			want := regexp.MustCompile(`\{.*?\}`).FindAllString(fields[2], -1)
			slices.Sort(want)
			if got := spellSets(find(t, file, Options{At: Writes, All: true}), spellLines(file.Source)); !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}

			free := find(t, file, Options{})
			fewest, err := strconv.Atoi(fields[1])
			if err != nil {
				if free.Verdict != Unfixable || free.Reason != wrongUnderSC {
					t.Errorf("got %v: %s", free.Verdict, free.Reason)
				}
				return
			}
			if free.Verdict == Unknown || !free.Proved || len(free.Fences) > fewest {
				t.Errorf("free placement gives %v with %d fences; %d writes suffice", free.Verdict, len(free.Fences), fewest)
			}
			_, err = Apply(t.Context(), file, free.Fences, Options{})
			check(t, err)
		})
	}
}
