package report

type madeText struct {
	header
	Content string `json:"text"`
}

// Product reports text that was made from a file. That text is for programs to read, so it alone is
// shown, and as it is.
func Product(file, verdict, text string) Report { return madeText{header{file, verdict}, text} }

func (m madeText) Text(Style) string { return m.Content }

// Layout says whether a file had the canonical layout.
type Layout string

const (
	Formatted   Layout = "formatted"
	Unformatted Layout = "unformatted"
	Reformatted Layout = "reformatted" // it had not, and was rewritten
)

type layoutCheck struct{ header }

// LayoutOf reports the layout of a file. As text, it is silent about a formatted one.
func LayoutOf(file string, l Layout) Report { return layoutCheck{header{file, string(l)}} }

func (l layoutCheck) Text(style Style) string {
	switch Layout(l.Verdict) {
	case Formatted:
		return ""
	case Unformatted:
		return l.headline(style, bad, "", "")
	}
	return l.headline(style, good, "", "")
}
