// Package text formats output and messages in bounded memory, and escapes user input for terminals and shells.
package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Escape returns s unchanged if it is valid UTF-8 with only printable characters, and quoted otherwise.
func Escape(s string) string {
	isUnprintable := func(c rune) bool { return !strconv.IsPrint(c) }
	if !utf8.ValidString(s) || strings.ContainsFunc(s, isUnprintable) {
		return strconv.Quote(s)
	}
	return s
}

// FormatCount formats n and noun, as in "1 case" or "3 cases".
func FormatCount(n int, noun string) string {
	return string(*new(Buffer).WriteCount(n, noun))
}

// CountDigits returns the number of decimal digits of n, which must be positive. It does not allocate.
func CountDigits(n int) int { return len(strconv.AppendInt(make([]byte, 0, 20), int64(n), 10)) }

// SplitLines returns up to maxLines lines of data without their LF or CRLF, or all lines if maxLines is negative.
func SplitLines(data []byte, maxLines int) []string {
	var lines []string
	for len(data) > 0 && len(lines) != maxLines {
		var line []byte
		line, data, _ = bytes.Cut(data, []byte("\n"))
		lines = append(lines, string(bytes.TrimSuffix(line, []byte("\r"))))
	}
	return lines
}

// NewFileError wraps err, the failure of operation on the file name, as "name: cannot operation: cause".
// Like os.NewSyscallError, it returns nil if err is nil.
func NewFileError(name, operation string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: cannot %s: %w", Escape(name), operation, UnwrapPathError(err))
}

// UnwrapPathError returns the cause within err, if its message would contain an unquoted path.
func UnwrapPathError(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}

// A Buffer is an append-only text buffer. Its methods return the receiver, so calls can be chained.
type Buffer []byte

// Str appends s.
func (b *Buffer) Str(s string) *Buffer {
	*b = append(*b, s...)
	return b
}

// Bytes appends s.
func (b *Buffer) Bytes(s []byte) *Buffer {
	*b = append(*b, s...)
	return b
}

// Byte appends c.
func (b *Buffer) Byte(c byte) *Buffer {
	*b = append(*b, c)
	return b
}

// Int appends n in decimal.
func (b *Buffer) Int(n int) *Buffer {
	*b = strconv.AppendInt(*b, int64(n), 10)
	return b
}

// WriteCount appends n and noun, as in "1 case" or "3 cases".
func (b *Buffer) WriteCount(n int, noun string) *Buffer {
	b.Int(n).Byte(' ').Str(noun)
	if n != 1 {
		b.Byte('s')
	}
	return b
}

// Printf appends formatted text.
func (b *Buffer) Printf(format string, args ...any) {
	*b = fmt.Appendf(*b, format, args...)
}

// WriteExcerpt appends up to maxLines lines, each truncated to maxLineBytes and quoted if it is not printable.
func (b *Buffer) WriteExcerpt(lines []string, maxLines int) *Buffer {
	const maxLineBytes = 400
	for _, line := range lines[:min(maxLines, len(lines))] {
		b.Str(Escape(strings.ReplaceAll(line[:min(len(line), maxLineBytes)], "\t", "    ")))
		if len(line) > maxLineBytes {
			b.Str(" ...")
		}
		b.Byte('\n')
	}
	if len(lines) > maxLines {
		b.Str("...\n")
	}
	return b
}

// Extend appends n unspecified bytes, and returns them for the caller to fill.
func (b *Buffer) Extend(n int) []byte {
	startOffset := len(*b)
	*b = slices.Grow(*b, n)[:startOffset+n]
	return (*b)[startOffset:]
}

// An Output is a Buffer that is flushed to Writer, so text of any length uses bounded memory. After a write error it
// discards all text.
type Output struct {
	Buffer
	Writer io.Writer
	err    error
}

// flushThreshold exceeds the output size of most cases, so few cases block on Writer before they are complete.
const flushThreshold = 512 << 10

// FlushIfFull flushes if at least flushThreshold bytes are buffered. Every loop with unbounded output calls it.
func (o *Output) FlushIfFull() {
	if len(o.Buffer) >= flushThreshold {
		o.Flush()
	}
}

// Flush writes the buffered text, and returns the first error of any write.
func (o *Output) Flush() error {
	if o.err == nil && len(o.Buffer) > 0 {
		_, o.err = o.Writer.Write(o.Buffer)
	}
	o.Buffer = o.Buffer[:0]
	return o.err
}

// Err returns the first write error.
func (o *Output) Err() error { return o.err }
