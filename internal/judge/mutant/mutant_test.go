package mutant_test

import (
	"testing"

	"knightpath/internal/testutil"
)

func TestMutantsGiveExpectedWrongAnswers(t *testing.T) {
	for _, test := range []struct{ format, mutantName, input, expected string }{
		{"knight", "captured-keep-attacking", "4 .O.X .... Q... ....", "-1\n"},
		{"knight", "superset-dominates-ignoring-steps", "5 PX..B ....O .C... P.... .....", "12\n"},
		{"hdu", "fifo-queue", "2 5 rxxxa .....", "7\n"},
		{"hdu", "first-rescuer-only", "1 6 r..a.r", "3\n"},
		{"hdu", "off-far-edges-r", "1 3 r#a", "4\n"},
		{"hdu", "wraps-around", "1 4 r#.a", "1\n"},
		{"hdu", "guards-are-avoided", "3 3 rxa .#. ...", "6\n"},
		{"hdu", "reads-one-case", "1 2 ra 1 2 ra", "1\n"},
	} {
		actual := testutil.RunMutant(test.format, test.mutantName, []byte(test.input))
		if actual != test.expected || actual == testutil.RunMutant(test.format, "", []byte(test.input)) {
			t.Errorf("%s: output is %q, expected the wrong answer %q", test.mutantName, actual, test.expected)
		}
	}
}
