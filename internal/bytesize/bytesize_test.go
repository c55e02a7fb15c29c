package bytesize

import "testing"

func TestSet(t *testing.T) {
	for text, want := range map[string]Size{
		"0": 0, "17": 17, "4GiB": 4 * GiB, "4g": 4 * GiB, "1.5 MiB": 1536 * KiB, "2MB": 2e6, "0.1": 1,
	} {
		var got Size
		if err := got.Set(text); err != nil || got != want {
			t.Errorf("Set(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "GiB", "-1G", "4 gigs", "4bb", "nan", "inf", "1e30", "9999999TiB"} {
		var got Size
		if got.Set(text) == nil {
			t.Errorf("Set(%q) = %d, want an error", text, got)
		}
	}
}

func TestString(t *testing.T) {
	for size, want := range map[Size]string{0: "0 B", 1023: "1023 B", 1536: "1.5 KiB", 4 * GiB: "4 GiB", 2048 * TiB: "2048 TiB"} {
		if got := size.String(); got != want {
			t.Errorf("%d prints as %q, want %q", size, got, want)
		}
	}
}
