package text

import (
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

func TestQuoteCommand(t *testing.T) {
	for _, test := range []struct{ arg, expectedBash, expectedCmd string }{
		{"sol.cpp", "sol.cpp", "sol.cpp"},
		{"张三.cpp", "张三.cpp", "张三.cpp"},
		{"", "''", `""`},
		{`C:\a\b.exe`, `'C:\a\b.exe'`, `C:\a\b.exe`},
		{`my dir\`, `'my dir\'`, `"my dir\\"`},
		{"it's&", `'it'\''s&'`, `"it's&"`},
		{`%PATH%&`, `'%PATH%&'`, `^"^%PATH^%^&^"`},
		{`a\"b`, `'a\"b'`, `^"a\\\^"b^"`},
		{"\x1b'", `$'\x1b\x27'`, `^"\^"\x1b'\^"^"`},
	} {
		actualBash := QuoteCommand("linux", []string{"x", test.arg})
		actualCmd := QuoteCommand("windows", []string{"x", test.arg})
		if actualBash != "x "+test.expectedBash || actualCmd != "x "+test.expectedCmd {
			t.Errorf("%q: actual %s for bash and %s for cmd.exe; expected x %s and x %s",
				test.arg, actualBash, actualCmd, test.expectedBash, test.expectedCmd)
		}
	}
}

func TestQuoteCommandRoundTripsThroughBash(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil || runtime.GOOS == "windows" {
		t.Skip("requires bash")
	}
	args := []string{"a b", "$HOME", "`x`", "'", "\n\xff", "*", "~", "!", ""}
	actual, err := exec.Command("bash", "-c", `printf '%s|' `+QuoteCommand("linux", args)).Output()
	if string(actual) != strings.Join(args, "|")+"|" || err != nil {
		t.Errorf("output %q, error %v; expected the arguments %q", actual, err, args)
	}
}
