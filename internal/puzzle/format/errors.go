package format

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"knightpath/internal/text"
)

// An Error is an error at a position in an input file. Line, Column and Case are 1-based, or 0 if not applicable.
// Columns count characters, not bytes.
type Error struct {
	File               string
	Line, Column, Case int
	Message            string
}

func (e *Error) Error() string {
	var out text.Buffer
	out.Str(text.Escape(e.File))
	if e.Line > 0 {
		out.Byte(':').Int(e.Line)
	}
	if e.Column > 0 {
		out.Byte(':').Int(e.Column)
	}
	if e.Case > 0 {
		out.Str(": case ").Int(e.Case)
	}
	out.Str(": ").Str(e.Message)
	return string(out)
}

func (r *Reader) newError(line, column int, format string, args ...any) *Error {
	message := fmt.Sprintf(format, args...)
	return &Error{File: r.fileName, Line: line, Column: column, Case: r.currentCase, Message: message}
}

// newOffsetError returns an Error at a byte offset in the peeked line.
func (r *Reader) newOffsetError(line []byte, offset int, format string, args ...any) *Error {
	return r.newError(r.line, r.computeColumn(line, offset), format, args...)
}

// newEarlyCountError returns the error for a case count that is read while remainingCaseCount > 0.
func (r *Reader) newEarlyCountError(size *sizeLine) error {
	if size.numberCount == 1 && size.values[0] > 0 {
		line, _ := r.peekLine() // cannot fail: startsWithCaseCount has just peeked this line
		nextNumber, endOffset := parseNumber(line, skipWhitespace(line, 0))
		suffix := line[skipWhitespace(line, endOffset):]
		if nextNumber > 0 && (len(suffix) == 0 || !isDigit(suffix[0])) {
			r.currentCase = r.readCaseCount + 1
			return r.newError(size.line, 0, "the numbers %d and %d are on separate lines; expected N and M on one line",
				size.values[0], nextNumber)
		}
	}
	return r.newMissingCasesError(size.line, "a new case count starts")
}

// newSizeLineError returns the error for the character at line[offset], where a size line is expected.
func (r *Reader) newSizeLineError(line []byte, offset int) error {
	switch {
	case r.isRow(line) && r.readCaseCount > 0:
		expected := fmt.Sprintf("a size line, as case %d already has all its rows", r.readCaseCount)
		return r.newUnexpectedCharError(line, offset, expected)
	case r.isRow(line):
		return r.newUnexpectedCharError(line, offset, "a size line before the first row")
	case r.readCaseCount > 0 && r.isTitle(line):
		return r.newOffsetError(line, offset, "unexpected text %.20q after case %d; expected a size line or "+
			"the end of the input (remove any text that was pasted with the boards)", line[offset:], r.readCaseCount)
	}
	return r.newUnexpectedCharError(line, offset, "a size line of one or two integers in the digits 0-9")
}

// IsUTF16 reports whether prefix, the start of a file, has a UTF-16 byte-order mark or a NUL byte, as UTF-16 text has.
func IsUTF16(prefix []byte) bool { return hasUTF16BOM(prefix) || bytes.IndexByte(prefix, 0) >= 0 }

func hasUTF16BOM(s []byte) bool {
	return bytes.HasPrefix(s, []byte("\xFF\xFE")) || bytes.HasPrefix(s, []byte("\xFE\xFF"))
}

// newUnexpectedCharError returns the error for the character at line[offset]; expected describes the valid input.
func (r *Reader) newUnexpectedCharError(line []byte, offset int, expected string) error {
	switch {
	case hasUTF16BOM(line) || !r.hasSeenNumber && IsUTF16(line):
		return r.newError(r.line, 0, "the input is UTF-16 or binary data, which judges also reject; save the file "+
			"as UTF-8 or ASCII (in Windows PowerShell, the > operator writes UTF-16: use --output FILE instead)")
	case line[offset] == 0:
		return r.newOffsetError(line, offset, "unexpected NUL byte; expected text (was a string terminator written?)")
	}
	return r.newOffsetError(line, offset, "unexpected %s; expected %s", quoteFirstRune(line[offset:]), expected)
}

// quoteFirstRune formats the first rune of s for an error message.
func quoteFirstRune(s []byte) string {
	c, size := utf8.DecodeRune(s)
	switch {
	case c == utf8.RuneError && size == 1:
		return fmt.Sprintf("byte 0x%02X (not UTF-8)", s[0])
	case c >= utf8.RuneSelf:
		return fmt.Sprintf("%q (%U)", c, c)
	}
	return fmt.Sprintf("%q", c)
}
