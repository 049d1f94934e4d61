package judge_test

import (
	"bytes"
	"strings"
	"testing"

	"knightpath/internal/judge"
	"knightpath/internal/judge/judgetest"
	"knightpath/internal/puzzle/rescue"
	"knightpath/internal/testutil"
)

func TestCompare(t *testing.T) {
	padding := strings.Repeat(" ", 10000)
	for _, test := range []struct{ output, firstDifference, summary string }{
		{"1\n22\n3\n", "", ""},
		{"1 \t\r\n22\r\n3", "", ""},
		{"1" + padding + "\n22\n3\n\n \n" + padding, "", ""},
		{"1" + padding + "0\n22\n3\n", `case 1: expected 1, got "1    `, "1 of 3 cases wrong"},
		{" 1\n2\n3\n", `case 1: expected 1, got " 1"`, "2 of 3 cases wrong"},
		{"1\n\n22\n3\n", "case 2: expected 22, got a blank line", "2 of 3 cases wrong; 1 extra line, from line 4"},
		{"1\n\n\n", "case 2: expected 22, got no more output", "2 of 3 cases wrong; 2 lines missing, from line 2"},
		{"", "case 1: expected 1, got no output", "3 of 3 cases wrong; 3 lines missing, from line 1"},
		{"1\n22\n3\n\n\x1b", `line 5: expected end of output after 3 cases, got "\x1b"`,
			"0 of 3 cases wrong; 2 extra lines"},
	} {
		d, err := judge.CompareOutput(strings.NewReader(test.output), []byte("1\n22\n3\n"), bytes.Equal)
		if err != nil || (d.Line == 0) != (test.firstDifference == "") {
			t.Errorf("%.20q: difference = %+v, err = %v; expected %q", test.output, d, err, test.firstDifference)
		}
		if d.Line == 0 {
			continue
		}
		if !strings.HasPrefix(d.String(), test.firstDifference) || !strings.HasPrefix(d.FormatSummary(), test.summary) {
			t.Errorf("%.20q: difference = %q, summary = %q; expected prefixes %q and %q",
				test.output, d, d.FormatSummary(), test.firstDifference, test.summary)
		}
	}
}

func TestCheckFileHandlesEncodingAndNoPathText(t *testing.T) {
	const hduNoPath = "Poor ANGEL has to stay in the prison all his life."
	dir := t.TempDir()
	hduInputPath := testutil.WriteFile(t, dir, "hdu.in", "1 3\nr#a\n")
	rescueInputPath := testutil.WriteFile(t, dir, "rescue.in", "1\n1 3\nr#a\n")
	for _, test := range []struct {
		oracle        *judge.Oracle
		input, output string
		expected      string
	}{
		{judgetest.NewOracle(nil), hduInputPath, "\uFEFFImpossible\r\n", "correct"},
		{judgetest.NewOracle(nil), hduInputPath, hduNoPath, "correct"},
		{judgetest.NewOracle(nil), rescueInputPath, hduNoPath, "wrong"},
		{judgetest.NewOracle(rescue.HDU), hduInputPath, "Impossible", "wrong"},
		{judgetest.NewOracle(nil), rescueInputPath, "\xff\xfeI\x00", "PowerShell"},
	} {
		loadedTest, _ := test.oracle.LoadTest(t.Context(), "in", test.input)
		d, err := test.oracle.CheckFile(loadedTest, "out", testutil.WriteFile(t, dir, "out", test.output))
		actual := "correct"
		switch {
		case err != nil:
			actual = err.Error()
		case d.Line > 0:
			actual = "wrong"
			explanation := test.oracle.ExplainCase(t.Context(), loadedTest, d)
			testutil.AssertPhrases(t, string(explanation), "1 r#a\n", "no route: walls")
		}
		testutil.AssertPhrases(t, actual, test.expected)
	}
}
