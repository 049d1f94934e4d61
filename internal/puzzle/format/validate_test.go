package format_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/puzzle/knight"
	"knightpath/internal/puzzle/rescue"
)

func TestValidateReportsViolationPositions(t *testing.T) {
	const smallBoard = "2\nO.\n.X\n"
	largeBoard := "51\nOX" + strings.Repeat(".", 49) + strings.Repeat("\n"+strings.Repeat(".", 51), 50) + "\n"
	wideGrid := "1\n1 201\nr" + strings.Repeat("@", 199) + "a\n"
	for _, test := range []struct {
		format          *board.Puzzle
		input, expected string // expected has "line:column keyword" for each violation
	}{
		{nil, strings.Repeat(smallBoard, 5), ""},
		{nil, "1 3\nrar\n", ""},
		{nil, strings.Repeat(smallBoard, 7), "16:0 cases"},
		{nil, largeBoard, "1:1 large"},
		{nil, wideGrid, "2:3 large"},
		{nil, "3\nOXQ\nQKK\nK.Q\n", "3:1 queen, 4:1 knight, 4:3 queen"},
		{nil, "1\n1 3\nrar\n", "3:3 rescuer"},
		{nil, "1\n1 3\nr.a\n", "3:2 road"},
		{nil, "1\n" + smallBoard, "1:0 count"},
		{nil, smallBoard + "0\n", "4:1 count"},
		{nil, smallBoard + "1 2\nra\n", "4:0 puzzle"},
		{rescue.Puzzle, "1 2\nra\n", "1:0 count"},
		{rescue.HDU, "1\n1 3\nr@a\n", "1:0 count, 3:2 road"},
		{knight.Puzzle, "1 2\nra\n", "1:0 format"},
		{nil, "\uFEFF2\r\nO.\r\n.x", "1:1 mark, 1:2 CR, 3:2 case, 3:3 newline"},
		{nil, "Title\n01\n1  2\n\nr a \n\n", "1:1 text, 2:1 zero, 3:2 space, 4:0 blank, 5:2 space, 6:0 blank"},
		{nil, "2\n2 2\nr?\n@\n1 2\naa\n", "3:2 unexpected, 4:2 cell, 2:0 princess, 6:2 duplicate, 5:0 rescuer"},
		{nil, "", "1:0 number"},
		{nil, "1 2 ra 1 2 ar\n", "1:4 break"},
		{nil, "1 1 2\nra\n", "1:3 count"},
		{nil, "7\n-1\n", "2:1 unexpected"},
		{nil, "2\nO.\r\n.X\r\n", "2:3 CR"},
	} {
		actual := newReader(test.format, strings.NewReader(test.input)).Validate(50).Violations
		expected := strings.FieldsFunc(test.expected, func(c rune) bool { return c == ',' })
		if !slices.EqualFunc(actual, expected, matchesViolation) {
			t.Errorf("%.80q: actual %v, expected %s", test.input, actual, test.expected)
		}
	}
}

// matchesViolation reports whether err has the position and keyword in expected, as in "1:2 space".
func matchesViolation(err error, expected string) bool {
	violation, ok := errors.AsType[*format.Error](err)
	fields := strings.Fields(expected)
	return ok &&
		fields[0] == fmt.Sprintf("%d:%d", violation.Line, violation.Column) &&
		strings.Contains(violation.Message, fields[1])
}

func TestReportString(t *testing.T) {
	for input, expected := range map[string]string{
		"1 2\nra\n":    "in: valid hdu file, 1 case\n",
		"1\n1 2\nra\n": "in: valid rescue file, 1 case\n",
		"\n\n\n":       "in:1: blank line; expected none\nin: stopped after 1 violation; there are more\n",
	} {
		if actual := newReader(nil, strings.NewReader(input)).Validate(1).String(); actual != expected {
			t.Errorf("%q: actual %q, expected %q", input, actual, expected)
		}
	}
}
