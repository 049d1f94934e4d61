package judge

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/text"
)

// A Difference describes how an output differs from the expected answers. As on Luogu, trailing spaces, tabs and CR on
// a line, and trailing blank lines, are ignored.
type Difference struct {
	Line             int    // the 1-based number of the first line that differs, or 0 if none does
	Expected, Actual string // the text of that line, or empty past the end
	CaseCount        int
	LineCount        int // lines of output
	WrongCount       int // cases whose line differs or is missing
}

// CompareOutput reads output to EOF, and calls equal on each of its lines and the corresponding line of answers.
func CompareOutput(output io.Reader, answers []byte, equal func(expected, actual []byte) bool) (Difference, error) {
	var d Difference
	reader := bufio.NewReader(output)
	for lineNumber := 1; ; lineNumber++ {
		actual, err := readLine(reader)
		if err != nil && err != io.EOF {
			return d, err
		}
		if err == io.EOF && len(actual) == 0 && len(answers) == 0 {
			return d, nil
		}
		var expected []byte
		expected, answers, _ = bytes.Cut(answers, []byte("\n"))
		if len(actual) > 0 {
			d.LineCount = lineNumber
		}
		if len(expected) > 0 {
			d.CaseCount = lineNumber
		}
		if equal(expected, actual) {
			continue
		}
		if len(expected) > 0 {
			d.WrongCount++
		}
		if d.Line == 0 {
			d.Line = lineNumber
			d.Expected = string(expected)
			d.Actual = string(actual)
		}
	}
}

func trimLineEnd(line []byte) []byte { return bytes.TrimRight(line, " \t\r\n") }

// SplitOutput returns the lines of output, normalized as in Compare.
func SplitOutput(output []byte) []string {
	var lines []string
	for line := range bytes.Lines(trimLineEnd(output)) {
		lines = append(lines, string(trimLineEnd(line)))
	}
	return lines
}

// readLine returns a line without trailing whitespace. If the line exceeds the buffer of r, only its first chunk and
// its last non-blank chunk are returned.
func readLine(r *bufio.Reader) ([]byte, error) {
	line, err := r.ReadSlice('\n')
	if err == bufio.ErrBufferFull {
		line = bytes.Clone(line)
	}
	for prefixLength := len(line); err == bufio.ErrBufferFull; {
		var chunk []byte
		chunk, err = r.ReadSlice('\n')
		if len(trimLineEnd(chunk)) > 0 {
			line = append(line[:prefixLength], chunk...)
		}
	}
	return trimLineEnd(line), err
}

// CheckFile compares the output file at path with test.Answers. Errors refer to the file as name.
func (o *Oracle) CheckFile(test *Test, name, path string) (Difference, error) {
	output, err := os.Open(path)
	if err != nil {
		return Difference{}, text.NewFileError(name, "open", err)
	}
	defer output.Close()
	const byteOrderMark = "\uFEFF" // written by an editor, not by the program
	reader := bufio.NewReader(output)
	prefix, err := reader.Peek(len(byteOrderMark))
	switch {
	case err != nil && err != io.EOF:
		return Difference{}, text.NewFileError(name, "read", err)
	case format.IsUTF16(prefix):
		return Difference{}, &format.Error{File: name, Message: "the file is UTF-16 or binary data; " +
			"expected UTF-8 or ASCII (redirection with > writes UTF-16 in Windows PowerShell, but not in cmd)"}
	case string(prefix) == byteOrderMark:
		reader.Discard(len(prefix))
	}
	d, err := CompareOutput(reader, test.Answers, o.newLineComparator(test))
	return d, text.NewFileError(name, "read", err)
}

// newLineComparator returns the equality function for the output lines of test. If no format is set, test.Answers has
// the default NoPath text, and that of the format detected in the input is accepted too, for the same game.
func (o *Oracle) newLineComparator(test *Test) func(expected, actual []byte) bool {
	if o.Options.Format != nil {
		return bytes.Equal
	}
	detectFormat := sync.OnceValue(func() *board.Puzzle { return o.validateTest(test).Format })
	return func(expected, actual []byte) bool {
		return bytes.Equal(expected, actual) || slices.ContainsFunc(o.Options.Puzzles, func(p *board.Puzzle) bool {
			return string(expected) == p.NoPath && detectFormat() != nil &&
				detectFormat().Game == p.Game && string(actual) == detectFormat().NoPath
		})
	}
}

// String describes the first difference. It requires d.Line > 0.
func (d Difference) String() string {
	switch {
	case d.Line > d.CaseCount:
		return fmt.Sprintf("line %d: expected end of output after %s, got %s",
			d.Line, text.FormatCount(d.CaseCount, "case"), FormatLine(d.Actual))
	case d.LineCount == 0:
		return fmt.Sprintf("case 1: expected %s, got no output", FormatLine(d.Expected))
	case d.Line > d.LineCount:
		return fmt.Sprintf("case %d: expected %s, got no more output", d.Line, FormatLine(d.Expected))
	case d.Actual == "":
		return fmt.Sprintf("case %d: expected %s, got a blank line", d.Line, FormatLine(d.Expected))
	}
	return fmt.Sprintf("case %d: expected %s, got %s", d.Line, FormatLine(d.Expected), FormatLine(d.Actual))
}

// FormatSummary returns the counts of wrong cases and of missing or extra lines.
func (d Difference) FormatSummary() string {
	summary := fmt.Sprintf("%d of %s wrong", d.WrongCount, text.FormatCount(d.CaseCount, "case"))
	switch extraCount := d.LineCount - d.CaseCount; {
	case extraCount < 0:
		summary += fmt.Sprintf("; %s missing, from line %d", text.FormatCount(-extraCount, "line"), d.LineCount+1)
	case extraCount > 0:
		summary += fmt.Sprintf("; %s, from line %d", text.FormatCount(extraCount, "extra line"), d.CaseCount+1)
	}
	return summary
}

// FormatLine returns line for a message: truncated to maxBytes, and quoted unless it is one printable word.
func FormatLine(line string) string {
	const maxBytes = 60
	if len(line) > maxBytes {
		return strconv.Quote(strings.ToValidUTF8(line[:maxBytes], "")) + "..."
	}
	if strings.Contains(line, " ") {
		return strconv.Quote(line)
	}
	return text.Escape(line)
}
