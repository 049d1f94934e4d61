package format

import (
	"bytes"
	"errors"
	"io"
	"unicode"
	"unicode/utf8"

	"knightpath/internal/text"
)

const (
	// maxLineBytes fits the widest row with several multibyte spaces after every cell. A longer line is read through a
	// sliding window that advances as its rows are consumed.
	maxLineBytes = 64 << 10
	bufferSize   = 128 << 10
)

// errWouldBlock means that parsing needs more input while canBlock is false.
var errWouldBlock = errors.New("the input buffer is exhausted and reading would block")

// A cursor is a position in the input.
type cursor struct {
	readOffset       int  // offset in the buffer of the first unread byte
	scannedByteCount int  // length of the prefix at readOffset known to contain no line break
	line             int  // 1-based line number at readOffset
	column           int  // number of characters before readOffset on that line
	isAfterCR        bool // an LF at readOffset completes the CRLF of the previous line
}

// fillBuffer moves the unread bytes to the front of the buffer and reads once.
func (r *Reader) fillBuffer() error {
	if !r.canBlock {
		return errWouldBlock
	}
	unreadByteCount := copy(r.buffer, r.buffer[r.readOffset:])
	n, err := io.ReadAtLeast(r.source, r.buffer[unreadByteCount:bufferSize], 1)
	r.buffer = r.buffer[:unreadByteCount+n]
	r.readOffset = 0
	r.isAtEOF = err == io.EOF
	if err != nil && !r.isAtEOF {
		return text.NewFileError(r.fileName, "read", err)
	}
	return nil
}

// peekLine skips blank lines and returns the rest of the current line, without its terminator and without consuming it.
// The result is truncated to maxLineBytes+1 bytes, and is valid until the next call.
func (r *Reader) peekLine() ([]byte, error) {
	for {
		r.skipLF()
		window := r.buffer[r.readOffset:min(r.readOffset+maxLineBytes+1, len(r.buffer))]
		length := r.scannedByteCount
		for length < len(window) && !isLineBreak(window[length]) {
			length++
		}
		r.scannedByteCount = length
		line := window[:length]
		switch {
		case length > maxLineBytes && !bytes.ContainsFunc(line, isWhitespace):
			return nil, r.newLineTooLongError()
		case length == len(window) && length <= maxLineBytes && !r.isAtEOF:
			if err := r.fillBuffer(); err != nil {
				return nil, err
			}
		case len(window) == 0:
			return nil, io.EOF
		case skipWhitespace(line, 0) < length:
			return line, nil
		default:
			if err := r.consumeBytes(line, length); err != nil {
				return nil, err
			}
		}
	}
}

// consumeBytes advances past the first n bytes of line, the result of peekLine: all of it, or up to the next token. A
// lone CR also terminates a line, so a board is complete without a blocking read for a following LF.
func (r *Reader) consumeBytes(line []byte, n int) error {
	if n > maxLineBytes {
		return r.newLineTooLongError()
	}
	if r.validator != nil {
		r.validator.checkLine(line, n)
	}
	r.readOffset += n
	r.scannedByteCount -= n
	if n < len(line) {
		r.column = r.computeColumn(line, n) - 1
		return nil
	}
	r.line++
	r.column = 0
	if r.readOffset < len(r.buffer) {
		r.isAfterCR = r.buffer[r.readOffset] == '\r'
		r.readOffset++
		r.skipLF()
	}
	return nil
}

func (r *Reader) newLineTooLongError() error {
	return r.newError(r.line, 0, "the line is too long; expected a row to end within %d bytes", maxLineBytes)
}

// skipLF skips the LF of a CRLF, if it is in the buffer.
func (r *Reader) skipLF() {
	if !r.isAfterCR || r.readOffset == len(r.buffer) {
		return
	}
	r.isAfterCR = false
	if r.buffer[r.readOffset] == '\n' {
		r.readOffset++
	}
}

func isLineBreak(c byte) bool { return c <= '\r' && (c == '\n' || c == '\r') }

func isDigit(c byte) bool { return c-'0' <= 9 }

const byteOrderMark = '\uFEFF'

// isWhitespace reports whether c is a Unicode space, a zero-width character or Ctrl-Z.
func isWhitespace(c rune) bool {
	const ctrlZ, zeroWidthSpace, wordJoiner = 0x1A, 0x200B, 0x2060
	return unicode.IsSpace(c) || c == ctrlZ || c == byteOrderMark || c == zeroWidthSpace || c == wordJoiner
}

// skipWhitespace returns the index of the first non-whitespace character at or after offset, or len(line).
func skipWhitespace(line []byte, offset int) int {
	for offset < len(line) && line[offset]-'!' > '~'-'!' {
		if line[offset] == ' ' {
			offset++
			continue
		}
		c, size := utf8.DecodeRune(line[offset:])
		if !isWhitespace(c) {
			break
		}
		offset += size
	}
	return offset
}

// computeColumn converts a byte offset in the peeked line to a 1-based column. Like editors, it skips a leading BOM.
func (r *Reader) computeColumn(line []byte, offset int) int {
	return r.column + utf8.RuneCount(bytes.TrimPrefix(line[:offset], []byte(string(byteOrderMark)))) + 1
}

// extractToken returns the bytes of line from offset up to the next whitespace.
func extractToken(line []byte, offset int) []byte {
	endOffset := offset
	for endOffset < len(line) && skipWhitespace(line, endOffset) == endOffset {
		endOffset++
	}
	return line[offset:endOffset]
}
