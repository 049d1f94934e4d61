package format

import (
	"bytes"
	"io"
	"math"
	"unicode"
	"unicode/utf8"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/text"
)

// A sizeLine is the numbers at the start of a line: a size "n" or "N M", or a case count followed by "N M".
type sizeLine struct {
	line, numberCount int
	values, columns   [3]int
}

// readSize consumes any title lines and case counts, and parses the size of the next board into size.
func (r *Reader) readSize(size *sizeLine) error {
	r.currentCase = 0
	// Fast path: most size lines are exactly "N M" and LF, and need no check for whitespace, titles or case counts.
	input := r.buffer[r.readOffset:min(r.readOffset+maxLineBytes, len(r.buffer))]
	rows, spaceOffset := parseNumber(input, 0)
	cols, lfOffset := parseNumber(input, spaceOffset+1)
	isCanonical := rows > 0 && cols > 0 && lfOffset < len(input) && input[spaceOffset] == ' ' && input[lfOffset] == '\n'
	if isCanonical && r.validator == nil {
		size.line = r.line
		size.numberCount = 2
		size.values = [3]int{rows, cols}
		size.columns = [3]int{r.column + 1, r.column + spaceOffset + 2}
		r.cursor = cursor{readOffset: r.readOffset + lfOffset + 1, line: r.line + 1}
		r.hasSeenNumber = true
		return nil
	}
	for {
		line, err := r.peekLine()
		if err == io.EOF {
			return r.checkEOF()
		}
		if err != nil {
			return err
		}
		if !r.hasSeenNumber && r.isTitle(line) {
			if err := r.skipTitle(line); err != nil {
				return err
			}
			continue
		}
		if err := r.parseSize(line, size); err != nil {
			return err
		}
		isCaseCount, err := r.startsWithCaseCount(size)
		if err != nil || !isCaseCount {
			return err
		}
		if r.remainingCaseCount > 0 {
			return r.newEarlyCountError(size)
		}
		r.declaredCaseCount = size.values[0]
		r.remainingCaseCount = r.declaredCaseCount
		r.caseCountLine = size.line
		if size.numberCount > 1 {
			size.numberCount--
			copy(size.values[:], size.values[1:])
			copy(size.columns[:], size.columns[1:])
			return nil
		}
	}
}

// checkEOF returns io.EOF if the input may end at the cursor, and an Error otherwise.
func (r *Reader) checkEOF() error {
	switch {
	case r.remainingCaseCount > 0:
		return r.newMissingCasesError(r.line-1, "the input ends")
	case !r.hasSeenNumber:
		return r.newError(max(r.line-1, 1), 0, "the input contains no number; expected a size line and a board")
	}
	return io.EOF
}

func (r *Reader) newMissingCasesError(line int, event string) error {
	r.currentCase = r.readCaseCount + 1
	return r.newError(line, 0, "%s after %s; expected %d, the case count declared on line %d",
		event, text.FormatCount(r.declaredCaseCount-r.remainingCaseCount, "case"), r.declaredCaseCount, r.caseCountLine)
}

// startsWithCaseCount reports whether size.values[0] is a case count. A single number may also be the size of a square
// board, which one line of lookahead decides.
func (r *Reader) startsWithCaseCount(size *sizeLine) (bool, error) {
	n := size.values[0]
	switch {
	case size.numberCount > 1:
		return size.numberCount == 3, nil
	case n == 0:
		return true, nil
	}
	line, err := r.peekLine()
	if err == io.EOF {
		return false, r.newError(size.line, 0, "the input ends after the number %d; expected rows or a size line", n)
	}
	if err != nil {
		return false, err
	}
	return r.isSizeLine(line), nil
}

// isSizeLine reports whether line starts with a number. A cell char distinguishes a row with '0' typed for 'O'.
func (r *Reader) isSizeLine(line []byte) bool {
	if !startsWithNumber(line) {
		return false
	}
	token := extractToken(line, skipWhitespace(line, 0))
	if string(token) == "0" {
		token = line
	}
	return !bytes.ContainsFunc(token, r.isCell)
}

// parseSize consumes the numbers at the start of line into size. Only a row may follow them on that line.
func (r *Reader) parseSize(line []byte, size *sizeLine) error {
	*size = sizeLine{line: r.line}
	offset := skipWhitespace(line, 0)
	for offset < len(line) && isDigit(line[offset]) && size.numberCount < len(size.values) {
		value, endOffset := parseNumber(line, offset)
		if value < 0 {
			return r.newOffsetError(line, offset,
				"the number %.30q is too large; expected a case count or a board size", extractToken(line, offset))
		}
		size.values[size.numberCount] = value
		size.columns[size.numberCount] = r.computeColumn(line, offset)
		size.numberCount++
		offset = skipWhitespace(line, endOffset)
		if offset == endOffset && offset < len(line) {
			return r.newSizeLineError(line, offset)
		}
	}
	if offset < len(line) &&
		(size.numberCount == 0 || !r.isRowStart(extractToken(line, offset), size.values[size.numberCount-1])) {
		return r.newSizeLineError(line, offset)
	}
	r.hasSeenNumber = true
	return r.consumeBytes(line, offset)
}

// isRowStart reports whether token contains only cells, or has length cols and starts with a cell (a mistyped row).
func (r *Reader) isRowStart(token []byte, cols int) bool {
	return r.isRow(token) || len(token) == cols && r.isCell(rune(token[0]))
}

// parseNumber parses the digits at line[offset:]. It returns their value, or -1 on overflow, and their end offset.
func parseNumber(line []byte, offset int) (value, endOffset int) {
	for ; offset < len(line) && isDigit(line[offset]); offset++ {
		if value > (math.MaxInt-9)/10 {
			return -1, offset
		}
		value = value*10 + int(line[offset]-'0')
	}
	return value, offset
}

// startsWithNumber reports whether line starts with an optional sign and a Unicode digit. That includes numbers that
// parseSize rejects, so that they are reported and not skipped as titles.
func startsWithNumber(line []byte) bool {
	line = line[skipWhitespace(line, 0):]
	if len(line) > 1 && (line[0] == '-' || line[0] == '+') {
		line = line[1:]
	}
	c, _ := utf8.DecodeRune(line)
	return unicode.IsDigit(c)
}

func (r *Reader) isTitle(line []byte) bool {
	return !startsWithNumber(line) && !r.isRow(line) && !IsUTF16(line)
}

// skipTitle consumes a title line. It returns an error if line contains a case, which would otherwise be skipped.
func (r *Reader) skipTitle(line []byte) error {
	for offset := range line {
		isNumber := isDigit(line[offset]) && (offset == 0 || !isDigit(line[offset-1]))
		if isNumber && r.hasSizeAndRowAt(line, offset) {
			return r.newOffsetError(line, offset,
				"a size and a row follow the text %.20q; expected the size at the start of a line", line[:offset])
		}
	}
	return r.consumeBytes(line, len(line))
}

// hasSizeAndRowAt reports whether line[offset:] starts with a size, "n" or "N M", followed by a row of that width.
func (r *Reader) hasSizeAndRowAt(line []byte, offset int) bool {
	firstNumber, firstEnd := parseNumber(line, offset)
	secondNumber, secondEnd := parseNumber(line, skipWhitespace(line, firstEnd))
	return firstNumber > 1 && r.alphabets[board.Square].startsWithRow(line[firstEnd:], firstNumber) ||
		secondNumber > 0 && r.alphabets[board.Rectangle].startsWithRow(line[secondEnd:], secondNumber)
}

// startsWithRow reports whether s starts with whole tokens that total at least cols cells, not all of them '.'.
func (a *alphabet) startsWithRow(s []byte, cols int) bool {
	cellCount := 0
	hasNonEmptyCell := false
	for offset := skipWhitespace(s, 0); offset < len(s) && a.contains(s[offset]); offset = skipWhitespace(s, offset+1) {
		cellCount++
		hasNonEmptyCell = hasNonEmptyCell || s[offset] != '.'
		nextRune, _ := utf8.DecodeRune(s[offset+1:])
		if cellCount >= cols && hasNonEmptyCell && !unicode.IsLetter(nextRune) {
			return true
		}
	}
	return false
}
