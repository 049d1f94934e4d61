package format

import (
	"bytes"
	"io"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/text"
)

// A Report is the result of Validate.
type Report struct {
	File       string
	Format     *board.Puzzle // the format validated against, or nil if no board was found
	CaseCount  int
	Violations []error
	Truncated  bool // maxViolations was exceeded, and the rest of the file is unchecked
}

// String returns one line per violation, or one line stating that the file is valid.
func (r Report) String() string {
	var out text.Buffer
	name := text.Escape(r.File)
	if len(r.Violations) == 0 {
		out.Printf("%s: valid %s file, %s\n", name, r.Format.Name, text.FormatCount(r.CaseCount, "case"))
	}
	for _, violation := range r.Violations {
		out.Printf("%v\n", violation)
	}
	if r.Truncated {
		out.Printf("%s: stopped after %s; there are more\n", name, text.FormatCount(len(r.Violations), "violation"))
	}
	return string(out)
}

// A validator records the violations that a Reader otherwise tolerates. The Reader calls it for the size of each board,
// and for each line and cell that is not read on the fast path.
type validator struct {
	Report
	reader        *Reader
	maxViolations int
	alphabet      *alphabet // has the statement's limits as maxCounts, so that excess cells reach checkCell
	hasSeenCR     bool
	// These violations are reported once per line.
	lastWrongCaseLine int // the last line with a char in the wrong letter case
	lastJoinedLine    int // the last line with more than one size or row
}

// Validate checks the whole file against a problem statement and reports up to maxViolations violations. Unless
// Options.Format is set, the first board and the presence of a case count select the statement.
func (r *Reader) Validate(maxViolations int) Report {
	v := &validator{File: r.fileName, Format: r.requiredFormat, reader: r, maxViolations: maxViolations}
	r.validator = v
	defer func() { r.validator = nil }()

	var batch Batch
	var err error
	for err == nil && !v.Truncated {
		err = r.Read(&batch, 1)
	}
	if err != nil && err != io.EOF {
		v.addViolation(err)
	}
	v.CaseCount = r.readCaseCount
	return v.Report
}

func (v *validator) addViolation(violation error) {
	if len(v.Violations) == v.maxViolations {
		v.Truncated = true
		return
	}
	v.Violations = append(v.Violations, violation)
}

func (v *validator) addLineViolation(line int, format string, args ...any) {
	v.addViolation(v.reader.newError(line, 0, format, args...))
}

// addOffsetViolation records a violation at a byte offset in the peeked line.
func (v *validator) addOffsetViolation(line []byte, offset int, format string, args ...any) {
	v.addViolation(v.reader.newOffsetError(line, offset, format, args...))
}

// checkLine checks the first n bytes of a peeked line, which are about to be consumed.
func (v *validator) checkLine(line []byte, n int) {
	consumedBytes := line[:n]
	if n < len(line) {
		consumedBytes = bytes.TrimRightFunc(consumedBytes, isWhitespace)
	}
	switch {
	case n == 0:
		v.addLineViolation(v.reader.line, "blank line; expected none")
	case v.reader.currentCase > 0 || skipWhitespace(line, 0) == len(line): // a row, or only whitespace
		v.checkSpacing(consumedBytes, -1)
	case v.reader.hasSeenNumber:
		v.checkNumbers(consumedBytes)
	default:
		v.addOffsetViolation(line, 0, "text before the first number; expected none")
	}

	terminator := v.reader.buffer[v.reader.readOffset+n:]
	switch {
	case n < len(line) && v.lastJoinedLine != v.reader.line:
		v.lastJoinedLine = v.reader.line
		v.addOffsetViolation(line, len(consumedBytes),
			"whitespace instead of a line break; expected one size or row per line")
	case n < len(line):
	case len(terminator) == 0:
		v.addOffsetViolation(line, n, "no newline at the end of the file; expected one")
	case terminator[0] == '\r' && !v.hasSeenCR: // reported once, or CRs alone would reach maxViolations
		v.hasSeenCR = true
		v.addOffsetViolation(line, n, "CR in the line ending, as in a Windows file; expected LF only on every line")
	}
}

func (v *validator) checkNumbers(line []byte) {
	startOffsets := make([]int, 0, 3)
	for offset := skipWhitespace(line, 0); offset < len(line); {
		value, endOffset := parseNumber(line, offset)
		if line[offset] == '0' && value > 0 {
			v.addOffsetViolation(line, offset, "leading zero in %s; expected %d", line[offset:endOffset], value)
		}
		startOffsets = append(startOffsets, offset)
		offset = skipWhitespace(line, endOffset)
	}
	switch len(startOffsets) {
	case 1:
		v.checkSpacing(line, -1)
		if value, _ := parseNumber(line, startOffsets[0]); value == 0 {
			v.addOffsetViolation(line, 0, "the case count is 0; expected at least one case and no terminating 0")
		}
	case 2:
		v.checkSpacing(line, startOffsets[1]-1)
	default:
		v.addOffsetViolation(line, startOffsets[1], "the case count and a size share a line; expected separate lines")
	}
}

// checkSpacing records the first whitespace in line, except for a space at separatorOffset (-1 for none).
func (v *validator) checkSpacing(line []byte, separatorOffset int) {
	for offset, c := range string(line) {
		switch {
		case !isWhitespace(c) || c == ' ' && offset == separatorOffset:
			continue
		case c == byteOrderMark:
			v.addOffsetViolation(line, offset, "stray byte-order mark; expected none")
		case c != ' ':
			v.addOffsetViolation(line, offset, "stray %s; expected none", quoteFirstRune(line[offset:]))
		case skipWhitespace(line, offset) == len(line):
			v.addOffsetViolation(line, offset, "stray trailing space; expected none")
		default:
			v.addOffsetViolation(line, offset, "stray space; expected none")
		}
		return
	}
}

// checkBoard checks a board's size and position in the file against the statement, and returns its strict alphabet.
func (v *validator) checkBoard(p *board.Puzzle, size *sizeLine) *alphabet {
	r := v.reader
	if v.Format == nil {
		v.Format = r.findFormat(p, r.declaredCaseCount > 0)
	}
	if p.Game == v.Format.Game {
		p = v.Format
	}
	statement := v.Format.Statement
	followsCaseCount := r.declaredCaseCount > 0 && r.remainingCaseCount == r.declaredCaseCount-1
	switch {
	case p != v.Format:
		v.addLineViolation(size.line, "a %s in a %s file; expected one puzzle per file", p.DisplayName, v.Format.Name)
	case followsCaseCount && (r.readCaseCount > 0 || !statement.HasCaseCount):
		v.addLineViolation(r.caseCountLine, "unexpected case count; the %s format has none here", p.Name)
	case r.readCaseCount == 0 && r.declaredCaseCount == 0 && statement.HasCaseCount:
		v.addLineViolation(size.line, "missing case count; the %s format starts with the number of cases", p.Name)
	}
	if r.readCaseCount == statement.MaxCases {
		v.addLineViolation(size.line, "too many cases; the statement allows at most %d", statement.MaxCases)
	}
	for i, side := range size.values[:size.numberCount] {
		if side > p.Statement.MaxSide {
			v.addViolation(r.newError(size.line, size.columns[i],
				"size %d is too large; the statement allows at most %d", side, p.Statement.MaxSide))
		}
	}
	if v.alphabet == nil || v.alphabet.puzzle != p {
		v.alphabet = newAlphabet(p)
		for i, cellType := range p.CellTypes {
			v.alphabet.maxCounts[i] = int32(cellType.StatementMax)
		}
	}
	return v.alphabet
}

// checkCell checks line[offset] against the statement. occurrence is its 1-based index among the cells of cellType.
func (v *validator) checkCell(line []byte, offset int, p *board.Puzzle, cellType *board.CellType, occurrence int) {
	switch {
	case cellType.StatementMax == 0 && occurrence == 1:
		hint := ""
		if v.reader.requiredFormat == nil && !p.Statement.HasCaseCount {
			hint = ", which applies as the file has no case count"
		}
		v.addOffsetViolation(line, offset, "%q for %s; expected %q throughout in the %s format%s",
			line[offset], cellType.Name, p.Blank, p.Name, hint)
	case cellType.StatementMax > 0 && occurrence > cellType.StatementMax:
		v.addOffsetViolation(line, offset, "%s count reaches %d; the statement allows at most %d",
			cellType.Name, occurrence, cellType.StatementMax)
	case line[offset] != cellType.Char && v.lastWrongCaseLine != v.reader.line:
		v.lastWrongCaseLine = v.reader.line
		v.addOffsetViolation(line, offset, "%q has the wrong letter case; expected %q", line[offset], cellType.Char)
	}
}
