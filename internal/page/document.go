package page

// Document is the answer for one file. Lines and steps count from 1, and 0 means that there is none.
type Document struct {
	File    string `json:"file"`
	Verdict string `json:"verdict"`
	Tone    Tone   `json:"tone"`
	Reason  string `json:"reason"`
	Details string `json:"details"`
	// Defines lists the overridden constants, without which the source would mislead.
	Defines []string `json:"defines"`
	// Paragraphs say what the verdict rests on. One that starts with "- " is an item of a list.
	Paragraphs []string  `json:"paragraphs"`
	Findings   []Finding `json:"findings"`
	Labels     []Label   `json:"labels"`
	Source     [][]Piece `json:"source"` // by line
	// Text is the whole answer, for a viewer that runs no scripts.
	Text string `json:"-"`
}

// Tone says whether something is good news.
type Tone string

const (
	Good    Tone = "good"
	Bad     Tone = "bad"
	Warning Tone = "warning"
)

// Piece is a part of a source line.
type Piece struct {
	Text   string `json:"text"`
	Class  string `json:"class,omitempty"`  // "keyword", "literal" or "comment"
	Marked bool   `json:"marked,omitempty"` // a finding points here
}

// Finding is a remark on a line.
type Finding struct {
	Tone      Tone       `json:"tone"`
	Line      int        `json:"line"`
	Title     string     `json:"title"`
	Text      string     `json:"text"`
	Insertion *Insertion `json:"insertion"`
	Run       *Run       `json:"run"`
}

// Label is a few words beside a line.
type Label struct {
	Tone Tone   `json:"tone"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// Insertion is a line that a finding proposes to add next to its own.
type Insertion struct {
	Text   string `json:"text"`
	Remark string `json:"remark"`
	Before bool   `json:"before"`
}

// Run holds what each step changes and no snapshots, so its size is linear in the steps.
type Run struct {
	// Title and Subtitle introduce a run of another program than the source shows.
	Title    string `json:"title"`
	Subtitle string `json:"subtitle"`

	Lanes    []string   `json:"lanes"` // the processes that take part
	Cells    []Cell     `json:"cells"`
	Buffered bool       `json:"buffered"` // the model has store buffers
	Start    string     `json:"start"`    // describes the state before the first step
	Steps    []Step     `json:"steps"`
	End      string     `json:"end"`  // describes the state after the last
	Loop     int        `json:"loop"` // the first of the steps that repeat for ever
	Story    []Sentence `json:"story"`
}

// Cell is a shared variable with its first value.
type Cell struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Sentence tells a part of a run that can be seen after Step.
type Sentence struct {
	Text string `json:"text"`
	Step int    `json:"step"`
}

// Step is one action of the process in Lane. Lanes and cells are indices into those of the Run.
type Step struct {
	Lane   int     `json:"lane"`
	Line   int     `json:"line"`
	Action string  `json:"action"`
	Reads  []int   `json:"reads,omitempty"`  // cells read from memory
	Writes []Write `json:"writes,omitempty"` // to memory
	// Buffers is the store that joins the buffer, and Flushes the step whose store leaves it.
	Buffers string `json:"buffers,omitempty"`
	Flushes int    `json:"flushes,omitempty"`
	// Passes lists the steps whose buffered stores this one passes to some effect.
	Passes []int `json:"passes,omitempty"`
	Marked bool  `json:"marked,omitempty"` // the reader should look here
}

// Write gives a cell a new value.
type Write struct {
	Cell  int    `json:"cell"`
	Value string `json:"value"`
}
