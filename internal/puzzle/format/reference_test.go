package format_test

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"knightpath/internal/reference"
)

var (
	lineBreakPattern  = regexp.MustCompile("\r\n|\r|\n")
	numbersPattern    = regexp.MustCompile(`^[0-9]+( [0-9]+)*( |$)`)
	sizeAndRowPattern = regexp.MustCompile(`([0-9]+) ?([0-9]*)(.*)`)
	nonTitlePattern   = regexp.MustCompile(`^[-+]?\p{Nd}|^[.@#xraockbqpXRAOCKBQP ]+$|\x00`)
)

// normalizeLines returns the non-blank lines after the titles, with single spaces between tokens, or nil if a title
// contains a case.
func normalizeLines(input string) []string {
	isBlank := func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune("\x1a\uFEFF\u200B\u2060", c) }
	var lines []string
	for _, line := range lineBreakPattern.Split(input, -1) {
		hasUTF16BOM := strings.HasPrefix(line, "\xff\xfe") || strings.HasPrefix(line, "\xfe\xff")
		line = strings.Join(strings.FieldsFunc(line, isBlank), " ")
		switch {
		case line != "" && (lines != nil || hasUTF16BOM || nonTitlePattern.MatchString(line)):
			lines = append(lines, line)
		case containsCase(line):
			return nil
		}
	}
	return lines
}

func containsCase(title string) bool {
	match := sizeAndRowPattern.FindStringSubmatch(title)
	if match == nil {
		return false
	}
	size, cellChars, minCols := match[2], rescueChars, 1
	if size == "" {
		size, cellChars, minCols = match[1], knightChars, 2
	}
	cols, _ := strconv.Atoi(size)
	suffix := match[3]
	for i := 1; cols >= minCols && i <= len(suffix) && strings.Trim(suffix[:i], cellChars+" ") == ""; i++ {
		cells := strings.ReplaceAll(suffix[:i], " ", "")
		isTokenEnd := strings.IndexFunc(suffix[i:], unicode.IsLetter) != 0
		if len(cells) >= cols && strings.Trim(cells, ".") != "" && isTokenEnd && suffix[i-1] != ' ' {
			return true
		}
	}
	return containsCase(match[2] + match[3])
}

// parseReference is a line-based reference parser of the documented format. It returns the boards before the first
// error, and whether input is valid.
func parseReference(input string) (grids []reference.Grid, ok bool) {
	var (
		lines                = normalizeLines(input)
		remainingCaseCount   int
		isCaseCountExhausted bool // the previous board was the last one of a case count
	)
	if lines == nil {
		return nil, false
	}
	for len(lines) > 0 {
		prefix := numbersPattern.FindString(lines[0])
		var size []int
		for token := range strings.FieldsSeq(prefix) {
			n, _ := strconv.Atoi(token)
			size = append(size, n)
		}
		isWholeLine := prefix == lines[0]
		lines = consumePrefix(lines, len(prefix))
		if len(size) == 0 || len(size) > 3 || size[0] >= math.MaxInt/10*10 {
			return grids, false
		}
		precedesNumbers := len(lines) > 0 && numbersPattern.MatchString(lines[0])
		if len(size) == 3 || len(size) == 1 && isWholeLine && (size[0] == 0 || precedesNumbers) {
			if remainingCaseCount > 0 {
				return grids, false
			}
			remainingCaseCount = size[0]
			isCaseCountExhausted = false
			size = size[1:]
		}
		if len(size) == 0 {
			continue
		}
		var rows []string
		rows, lines = consumeRows(lines, size[0], size[len(size)-1])
		g := parseReferenceBoard(rows, size[len(size)-1], len(size) == 2)
		if g == nil || len(size) == 2 && isCaseCountExhausted {
			return grids, false
		}
		grids = append(grids, g)
		isCaseCountExhausted = remainingCaseCount == 1
		remainingCaseCount = max(remainingCaseCount-1, 0)
	}
	return grids, remainingCaseCount == 0
}

// consumePrefix removes the first n bytes of lines[0], and the line itself if it becomes empty.
func consumePrefix(lines []string, n int) []string {
	lines[0] = strings.TrimPrefix(lines[0][n:], " ")
	if lines[0] == "" {
		return lines[1:]
	}
	return lines
}

// consumeRows splits rowCount rows off lines. It returns nil if lines ends early or an invalid token follows a row.
func consumeRows(lines []string, rowCount, cols int) (rows, remainingLines []string) {
	for len(rows) < rowCount {
		if len(lines) == 0 {
			return nil, nil
		}
		tokens := strings.Split(lines[0], " ")
		row := ""
		for len(tokens) > 0 && len(row) < cols {
			row += tokens[0]
			tokens = tokens[1:]
		}
		rows = append(rows, row)
		switch {
		case len(tokens) == 0:
		case len(rows) < rowCount && len(tokens[0]) == cols:
		case len(rows) == rowCount && unicode.IsDigit(rune(tokens[0][0])):
		default:
			return nil, nil
		}
		lines = consumePrefix(lines, len(lines[0])-len(strings.Join(tokens, " ")))
	}
	return rows, lines
}

const rescueChars, knightChars = "@.#xraXRA", ".OXQCBKPoxqcbkp"

// parseReferenceBoard returns nil if rows is not a valid board.
func parseReferenceBoard(rows []string, cols int, isRescue bool) reference.Grid {
	cellChars, maxSide, foldCase := rescueChars, 5000, strings.ToLower
	if !isRescue {
		cellChars, maxSide, foldCase = knightChars, 200, strings.ToUpper
	}
	if min(len(rows), cols) < 1 || max(len(rows), cols) > maxSide {
		return nil
	}
	var g reference.Grid
	for _, row := range rows {
		if len(row) != cols || strings.Trim(row, cellChars) != "" {
			return nil
		}
		g = append(g, foldCase(row))
	}
	isValid := len(g.FindPoints("a")) == 1 && len(g.FindPoints("r")) > 0
	if !isRescue {
		isValid = len(g.FindPoints("O")) == 1 && len(g.FindPoints("X")) == 1 && len(g.FindPoints("XQCBKP")) <= 63
	}
	if !isValid {
		return nil
	}
	return g
}
