// Package grade scores one program or a whole class on a test set, on all cores, and formats the scores.
package grade

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"knightpath/internal/judge"
	"knightpath/internal/judge/toolchain"
	"knightpath/internal/text"
)

// NotRun is the verdict of a submission for which no single program could be judged.
const NotRun judge.Verdict = "not run"

// A Score is the result of one submission.
type Score struct {
	Name        string
	SourcePath  string           // of the program within the submission, if that has other files
	Verdict     judge.Verdict    // Accepted, or else the first that is not
	HasMark     bool             // if false, the submission needs manual review
	Cause       []string         // of Verdict, in a few lines, if one was found
	AnswerMap   []string         // the actual answers beside the expected ones, if Grader.WithMap is set and applies
	FailingTest *judge.Test      // the input that Cause describes
	Standard    string           // of the language, unless that is the judge's default
	Notes       []string         // on how the program was built or started
	Err         error            // why there are no Outcomes
	Outcomes    []*judge.Outcome // one for each test, without the output
}

func newNotRunScore(err error) *Score {
	return &Score{Verdict: NotRun, Cause: []string{err.Error()}, Err: err}
}

// IsToolMissing reports whether a program could not run because its compiler or runtime is missing or broken.
func (s *Score) IsToolMissing() bool {
	_, ok := errors.AsType[*toolchain.ToolError](s.Err)
	return ok
}

// CountPassed returns the number of accepted tests.
func (s *Score) CountPassed() int {
	return len(slices.DeleteFunc(slices.Clone(s.Outcomes), (*judge.Outcome).HasFailed))
}

// FindFirstFailure returns the first outcome that is not accepted, or nil.
func (s *Score) FindFirstFailure() *judge.Outcome {
	if i := slices.IndexFunc(s.Outcomes, (*judge.Outcome).HasFailed); i >= 0 {
		return s.Outcomes[i]
	}
	return nil
}

func (s *Score) formatPassedCount(placeholder string) string {
	if !s.HasMark {
		return placeholder
	}
	return strconv.Itoa(s.CountPassed())
}

func (s *Score) formatRatioOrVerdict() string {
	if !s.HasMark {
		return string(s.Verdict)
	}
	return fmt.Sprintf("%d/%d", s.CountPassed(), len(s.Outcomes))
}

// formatReason returns the cause or, if none was found, the first failure, and then the source and the notes.
func (s *Score) formatReason() string {
	parts := slices.Clone(s.Cause)
	if o := s.FindFirstFailure(); o != nil && len(parts) == 0 && s.HasMark {
		parts = append(parts, fmt.Sprintf("no cause found; %s: %s", text.Escape(o.Test.Name), o.Detail))
	}
	if s.SourcePath != "" {
		parts = append(parts, "the source is "+text.Escape(s.SourcePath))
	}
	parts = append(parts, s.Notes...)
	for i := range len(parts) - 1 {
		parts[i] = strings.TrimSuffix(parts[i], ".")
	}
	return strings.Join(parts, "; ")
}

// EncodeCSVHeader starts a file of CSV rows. Without the byte-order mark, Excel would not read it as UTF-8.
func EncodeCSVHeader() []byte {
	return append([]byte("\uFEFF"), encodeCSVRow("name", "passed", "total", "verdict", "cause")...)
}

// EncodeCSV returns s, out of testCount tests, as one row.
func (s *Score) EncodeCSV(testCount int) []byte {
	name := formatName(s.Name)
	if isParsedAsValue(name) {
		name = "'" + name
	}
	return encodeCSVRow(name, s.formatPassedCount(""), strconv.Itoa(testCount), string(s.Verdict), s.formatReason())
}

// isParsedAsValue reports whether a spreadsheet may parse name as a number, a date or a boolean,
// and reformat it. An integer of up to 11 digits without a leading zero is displayed unchanged.
func isParsedAsValue(name string) bool {
	const monthPattern = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)` +
		`(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?`
	const tokenPattern = `\PL|[ap]m|[年月日时分秒]|` + monthPattern
	valuePattern := regexp.MustCompile(`(?i)^(true|false|([et]|` + tokenPattern + `)*\pN(` + tokenPattern + `)*)$`)
	return valuePattern.MatchString(name) && !regexp.MustCompile(`^[1-9]\d{0,10}$`).MatchString(name)
}

// encodeCSVRow prefixes an apostrophe to each cell that a spreadsheet would parse as a formula.
func encodeCSVRow(cells ...string) []byte {
	for i, cell := range cells {
		if strings.IndexAny(strings.TrimLeft(cell, " \u3000"), "=+-@\t\r＝＋－＠") == 0 {
			cells[i] = "'" + cell
		}
	}
	var row bytes.Buffer
	w := csv.NewWriter(&row)
	w.UseCRLF = true
	w.WriteAll([][]string{cells}) // writes to a bytes.Buffer cannot fail
	return row.Bytes()
}

// EncodeJSON returns s, out of testCount tests, as one line.
func (s *Score) EncodeJSON(testCount int) []byte {
	type fileRecord struct {
		File     string        `json:"file"`
		Verdict  judge.Verdict `json:"verdict"`
		TimeMS   int64         `json:"time_ms"`
		MemoryKB int64         `json:"memory_kb"`
		Detail   string        `json:"detail,omitempty"`
		Case     int           `json:"case,omitempty"`
		Expected *string       `json:"expected,omitempty"`
		Got      *string       `json:"got,omitempty"`
	}
	files := make([]fileRecord, len(s.Outcomes))
	for i, o := range s.Outcomes {
		files[i] = fileRecord{
			File:     escapeInvalidUTF8(o.Test.Name),
			Verdict:  o.Verdict,
			TimeMS:   o.Time.Milliseconds(),
			MemoryKB: int64(o.Memory >> 10),
			Detail:   o.Detail,
		}
		if o.Verdict == judge.WrongAnswer {
			files[i].Case = o.Difference.Line
			files[i].Expected = &o.Difference.Expected
			files[i].Got = &o.Difference.Actual
		}
	}
	compileErr, _ := errors.AsType[*toolchain.CompileError](s.Err)
	line, _ := json.Marshal(struct { // these types always marshal
		Program      string          `json:"program"`
		Source       string          `json:"source,omitempty"`
		Verdict      judge.Verdict   `json:"verdict"`
		Passed       json.RawMessage `json:"passed"`
		Total        int             `json:"total"`
		Cause        string          `json:"cause,omitempty"`
		Note         string          `json:"note,omitempty"`
		Standard     string          `json:"version,omitempty"`
		CompileError string          `json:"compile_error,omitempty"`
		Files        []fileRecord    `json:"files"`
	}{
		escapeInvalidUTF8(s.Name), escapeInvalidUTF8(s.SourcePath), s.Verdict,
		json.RawMessage(s.formatPassedCount("null")), testCount, strings.Join(s.Cause, "\n"),
		strings.Join(s.Notes, "\n"), s.Standard, cmp.Or(compileErr, new(toolchain.CompileError)).Output, files,
	})
	return append(line, '\n')
}

// escapeInvalidUTF8 quotes a name in another encoding. With U+FFFD for its bytes, two names could become equal.
func escapeInvalidUTF8(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	return strconv.Quote(name)
}

// A Table formats results as rows that can be printed incrementally.
type Table struct {
	tests     []*judge.Test
	nameWidth int // of the first column
}

// NewTable returns a table whose first column fits the names.
func NewTable(tests []*judge.Test, names []string) *Table {
	t := &Table{tests: tests}
	for _, name := range names {
		t.nameWidth = max(t.nameWidth, measureDisplayWidth(formatName(name)))
	}
	return t
}

// formatName is text.Escape, but keeps U+3000, the ideographic space of Chinese input methods.
func formatName(name string) string {
	if normalizedName := strings.ReplaceAll(name, "\u3000", " "); text.Escape(normalizedName) == normalizedName {
		return name
	}
	return text.Escape(name)
}

func measureDisplayWidth(s string) int {
	width := 0
	for _, c := range s {
		width++
		isWidePunctuation := 0x3000 <= c && c <= 0x303F || 0xFF01 <= c && c <= 0xFF60
		if isWidePunctuation || unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul) {
			width++
		}
	}
	return width
}

func (t *Table) formatRow(name, cells string) string {
	name = formatName(name)
	padding := strings.Repeat(" ", max(t.nameWidth-measureDisplayWidth(name), 0))
	return strings.TrimRight(name+padding+"  "+cells, " ") + "\n"
}

// FormatTestRow returns the row of one test.
func (t *Table) FormatTestRow(o *judge.Outcome) string {
	cells := fmt.Sprintf("%-3s  %7s  %7v  %s", o.Verdict, judge.FormatSeconds(o.Time), judge.FormatMemory(o.Memory),
		o.Detail)
	return t.formatRow(o.Test.Name, cells)
}

// FormatHeader returns the row above those of submissions, which numbers the tests.
func (t *Table) FormatHeader() string {
	cells := t.formatScoreCell("score")
	for i := range t.tests {
		cells += fmt.Sprintf("%-4d", i+1)
	}
	return t.formatRow("program", cells)
}

// FormatScoreRow returns the row of one submission.
func (t *Table) FormatScoreRow(s *Score) string {
	cells := t.formatScoreCell(fmt.Sprintf("%s/%d", s.formatPassedCount("?"), len(t.tests)))
	if s.Err != nil {
		cells += string(s.Verdict)
	}
	for _, o := range s.Outcomes {
		cells += fmt.Sprintf("%-4s", o.Verdict)
	}
	return t.formatRow(s.Name, cells)
}

// FormatCauseRow returns the line below the table with the cause and notes of s, or "" if it has none.
func (t *Table) FormatCauseRow(s *Score) string {
	reason := s.formatReason()
	if reason == "" {
		return ""
	}
	return t.formatRow(s.Name, fmt.Sprintf("%s: %s", s.Verdict, reason))
}

func (t *Table) formatScoreCell(score string) string {
	return fmt.Sprintf("%*s  ", max(2*text.CountDigits(len(t.tests))+1, len("score")), score)
}

// FormatLegend names the tests that the header numbers.
func (t *Table) FormatLegend() string {
	var out text.Buffer
	for i, test := range t.tests {
		out.Printf("%3d  %s\n", i+1, text.Escape(test.Name))
	}
	return string(out)
}
