package format

import (
	"bytes"
	"io"
	"unicode"
	"unicode/utf8"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/text"
)

// readRows fills b.Cells. The fast path copies and checks canonical rows in bulk; all other rows are passed to readRow,
// which reports the errors.
func (r *Reader) readRows(b *board.Board, a *alphabet) error {
	var counts cellCounts
	for row := 0; row < b.Rows; {
		cells := b.Cells[row*b.Cols:]
		rowCount, byteCount := r.copyRows(cells, b.Cols)
		if rowCount > 0 && counts.tryAddCanonical(cells[:rowCount*b.Cols], a) {
			row += rowCount
			r.cursor = cursor{readOffset: r.readOffset + byteCount, line: r.line + rowCount}
			continue
		}
		for endRow := row + max(rowCount, 1); row < endRow; row++ {
			if err := r.readRow(b, row, a, &counts); err != nil {
				return err
			}
		}
	}
	for _, typeIndex := range a.requiredTypeIndexes {
		cellType := &b.Puzzle.CellTypes[typeIndex]
		if int(counts.countByType[typeIndex]) >= cellType.Min {
			continue
		}
		missingErr := r.newError(b.Line, 0, "the board has no %s; expected one %q", cellType.Name, cellType.Char)
		if err := r.handleRecoverableError(missingErr); err != nil {
			return err
		}
	}
	return nil
}

// copyChunkSize is the size of the fixed-length copy used for short rows, where a memmove call would cost more than the
// copy. The excess bytes overwrite the next row, or spare capacity after the last row.
const copyChunkSize = 16

// copyRows copies buffered rows into cells while each has the same line terminator as the first. It returns the number
// of rows copied and their length in the input buffer.
func (r *Reader) copyRows(cells []byte, cols int) (rowCount, byteCount int) {
	input := r.buffer[r.readOffset:]
	if len(input) <= cols {
		return 0, 0
	}
	terminator := byte('\n')
	stride := cols + 1
	if input[cols] == '\r' && r.validator == nil {
		terminator = '\r'
		stride++
	}
	offset := 0
	if cols < copyChunkSize {
		for offset < len(cells) && byteCount+copyChunkSize <= len(input) {
			line := (*[copyChunkSize]byte)(input[byteCount : byteCount+copyChunkSize])
			if line[cols] != '\n' {
				break
			}
			*(*[copyChunkSize]byte)(cells[offset : offset+copyChunkSize]) = *line
			offset += cols
			byteCount += cols + 1
			rowCount++
		}
	}
	for offset < len(cells) && byteCount+stride <= len(input) &&
		input[byteCount+cols] == terminator && input[byteCount+stride-1] == '\n' {
		copy(cells[offset:offset+cols], input[byteCount:])
		offset += cols
		byteCount += stride
		rowCount++
	}
	return rowCount, byteCount
}

// readRow is the slow path: it reads one row in any accepted form.
func (r *Reader) readRow(b *board.Board, row int, a *alphabet, counts *cellCounts) error {
	line, err := r.peekLine()
	switch {
	case err == io.EOF:
		return r.newError(r.line-1, 0, "the input ends after %s; expected %d", text.FormatCount(row, "row"), b.Rows)
	case err != nil:
		return err
	case r.isSizeLine(line):
		return r.newError(r.line, 0, "unexpected size line after %s; expected %d", text.FormatCount(row, "row"), b.Rows)
	}
	endOffset, err := r.readCells(line, b.Row(row), a, counts)
	if err == nil {
		err = r.checkRowSuffix(line, endOffset, b, b.Rows-row-1, a)
	}
	if err == nil {
		return r.consumeBytes(line, endOffset)
	}
	if counts.pieceCount > b.Puzzle.MaxPieces || r.handleRecoverableError(err) != nil {
		return err
	}
	return r.consumeBytes(line, len(line))
}

// readCells decodes one row from the start of line into cells. It returns the offset of the next token, or len(line).
func (r *Reader) readCells(line, cells []byte, a *alphabet, counts *cellCounts) (int, error) {
	offset := skipWhitespace(line, 0)
	if endOffset := offset + len(cells); endOffset <= len(line) && counts.tryAddCanonical(line[offset:endOffset], a) {
		copy(cells, line[offset:endOffset])
		return skipWhitespace(line, endOffset), nil
	}
	for i := range cells {
		if offset == len(line) {
			return 0, r.newOffsetError(line, offset, "the row has %s; expected %d", text.FormatCount(i, "cell"),
				len(cells))
		}
		if !a.contains(line[offset]) {
			return 0, r.newUnexpectedCharError(line, offset, r.describeExpectedCell(line[offset], a))
		}
		if err := r.countCell(line, offset, a, counts); err != nil {
			return 0, err
		}
		cells[i] = a.puzzle.CellTypes[a.indexOf(line[offset])].Char
		offset = skipWhitespace(line, offset+1)
	}
	return offset, nil
}

// checkRowSuffix checks line[offset:], the text after a complete row. Pasting often replaces line breaks with spaces,
// so it may be the next row as one token or, after the last row, the next size.
func (r *Reader) checkRowSuffix(line []byte, offset int, b *board.Board, remainingRowCount int, a *alphabet) error {
	if offset == len(line) {
		return nil
	}
	previousRune, _ := utf8.DecodeLastRune(line[:offset])
	switch {
	case isWhitespace(previousRune) && remainingRowCount == 0 && isDigit(line[offset]):
		return nil
	case isWhitespace(previousRune) && remainingRowCount > 0 && len(extractToken(line, offset)) == b.Cols:
		return nil
	case isWhitespace(previousRune) && isDigit(line[offset]):
		return r.newOffsetError(line, offset, "unexpected size after %s; expected %d",
			text.FormatCount(b.Rows-remainingRowCount, "row"), b.Rows)
	case isDigit(line[offset]):
		return r.newUnexpectedCharError(line, offset, "the end of the row (were files joined without a final newline?)")
	case a.contains(line[offset]) && isWhitespace(previousRune) && remainingRowCount > 0:
		return r.newOffsetError(line, offset,
			"the row is too long, or the next row on this line has the wrong length; expected %s",
			text.FormatCount(b.Cols, "cell"))
	case a.contains(line[offset]):
		return r.newOffsetError(line, offset, "the row is too long (extra cell %q); expected %s",
			line[offset], text.FormatCount(b.Cols, "cell"))
	}
	return r.newUnexpectedCharError(line, offset, "the end of the row")
}

// countCell adds the cell at line[offset] to counts and checks the limits of its cell type.
func (r *Reader) countCell(line []byte, offset int, a *alphabet, counts *cellCounts) error {
	typeIndex := a.indexOf(line[offset])
	cellType := &a.puzzle.CellTypes[typeIndex]
	counts.countByType[typeIndex]++
	if cellType.IsPiece {
		counts.pieceCount++
	}
	switch {
	case counts.pieceCount > a.puzzle.MaxPieces:
		return r.newOffsetError(line, offset, "%s", a.puzzle.TooManyPiecesMessage)
	case int(counts.countByType[typeIndex]) > cellType.Max:
		return r.handleRecoverableError(
			r.newOffsetError(line, offset, "duplicate %s; expected one %q per board", cellType.Name, cellType.Char))
	case r.validator != nil:
		r.validator.checkCell(line, offset, a.puzzle, cellType, int(counts.countByType[typeIndex]))
	}
	return nil
}

// describeExpectedCell lists the valid cell chars of a, with a hint if c belongs to the other puzzle.
func (r *Reader) describeExpectedCell(c byte, a *alphabet) string {
	expected := "one of"
	for _, cellType := range a.puzzle.CellTypes {
		expected += " " + string(cellType.Char)
		if cellType.IsPiece { // the statement's piece chars differ from chess notation
			expected += " (" + cellType.Name + ")"
		}
	}
	expected += " in a " + a.puzzle.DisplayName
	squareAlphabet := r.alphabets[board.Square]
	rectangleAlphabet := r.alphabets[board.Rectangle]
	switch {
	case rectangleAlphabet.contains(c) && rectangleAlphabet.puzzle.CellTypes[rectangleAlphabet.indexOf(c)].Char == c:
		return expected + " (a " + rectangleAlphabet.puzzle.DisplayName + " needs two numbers on its size line)"
	case squareAlphabet.contains(c):
		return expected + " (a " + squareAlphabet.puzzle.DisplayName + " has one number on its size line)"
	}
	return expected
}

// handleRecoverableError handles an error that invalidates one board but not the structure of the file. During Validate
// it records err and returns nil; otherwise it returns err.
func (r *Reader) handleRecoverableError(err error) error {
	if r.validator == nil {
		return err
	}
	r.validator.addViolation(err)
	return nil
}

// An alphabet is a case-insensitive lookup table from char to cell type for one puzzle.
type alphabet struct {
	puzzle              *board.Puzzle
	typeCodes           [256]uint8                // 1 + the index in puzzle.CellTypes, or 0 for an invalid char
	maxCounts           [board.MaxCellTypes]int32 // per cell type, the largest count that the fast path accepts
	requiredTypeIndexes []int                     // indexes of the cell types that every board must contain
}

func newAlphabet(p *board.Puzzle) *alphabet {
	a := &alphabet{puzzle: p}
	for i, cellType := range p.CellTypes {
		a.typeCodes[unicode.ToLower(rune(cellType.Char))] = uint8(i + 1)
		a.typeCodes[unicode.ToUpper(rune(cellType.Char))] = uint8(i + 1)
		a.maxCounts[i] = int32(cellType.Max)
		if cellType.Min > 0 {
			a.requiredTypeIndexes = append(a.requiredTypeIndexes, i)
		}
	}
	return a
}

func (a *alphabet) contains(c byte) bool { return a.typeCodes[c] != 0 }

// indexOf returns the index in puzzle.CellTypes of c, which a must contain.
func (a *alphabet) indexOf(c byte) int { return int(a.typeCodes[c]) - 1 }

type cellCounts struct {
	countByType [board.MaxCellTypes]int32
	pieceCount  int
}

// tryAddCanonical adds cells to c if each is exactly the Char of a cell type and no count exceeds its limit; otherwise
// c is unchanged. bytes.Count is vectorized, so one scan per cell type is faster than a table lookup per cell.
func (c *cellCounts) tryAddCanonical(cells []byte, a *alphabet) bool {
	savedCounts := *c
	remainingCellCount := len(cells)
	cellTypes := a.puzzle.CellTypes
	for i := range cellTypes {
		count := bytes.Count(cells, []byte{cellTypes[i].Char})
		c.countByType[i] += int32(count)
		if cellTypes[i].IsPiece {
			c.pieceCount += count
		}
		if c.countByType[i] > a.maxCounts[i] || c.pieceCount > a.puzzle.MaxPieces {
			break
		}
		remainingCellCount -= count
		if remainingCellCount == 0 {
			return true
		}
	}
	*c = savedCounts
	return false
}

// isCell reports whether c is a cell char of any puzzle that r reads.
func (r *Reader) isCell(c rune) bool {
	return c <= '~' && (r.alphabets[board.Square].contains(byte(c)) || r.alphabets[board.Rectangle].contains(byte(c)))
}

// isRow reports whether line contains only cell chars and whitespace.
func (r *Reader) isRow(line []byte) bool {
	return !bytes.ContainsFunc(line, func(c rune) bool { return !r.isCell(c) && !isWhitespace(c) })
}
