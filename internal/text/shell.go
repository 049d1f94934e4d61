package text

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// QuoteCommand returns args as a command line for the shell of goos: cmd.exe on Windows, and bash or zsh elsewhere.
func QuoteCommand(goos string, args []string) string {
	quoteArg := quoteForBash
	if goos == "windows" {
		quoteArg = quoteForCmd
	}
	quotedArgs := make([]string, len(args))
	for i, arg := range args {
		quotedArgs[i] = quoteArg(arg)
	}
	return strings.Join(quotedArgs, " ")
}

// isShellSafe reports whether arg is non-empty and contains only letters, digits and chars in punctuation.
func isShellSafe(arg, punctuation string) bool {
	return arg != "" && !strings.ContainsFunc(arg, func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune(punctuation, c)
	})
}

func quoteForBash(arg string) string {
	if isShellSafe(arg, "_-+.,/:@") {
		return arg
	}
	if Escape(arg) == arg {
		return "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
	}
	var quotedArg strings.Builder
	for _, c := range []byte(arg) {
		if c < ' ' || c > '~' || c == '\'' || c == '\\' {
			fmt.Fprintf(&quotedArg, `\x%02x`, c)
		} else {
			quotedArg.WriteByte(c)
		}
	}
	return "$'" + quotedArg.String() + "'"
}

// quoteForCmd quotes arg twice: for the argument parser of the program, and for cmd.exe.
func quoteForCmd(arg string) string {
	if isShellSafe(arg, `_-+./:\`) {
		return arg
	}
	if Escape(arg) != arg {
		arg = strconv.Quote(arg) // cmd.exe has no escape sequence for unprintable characters
	}
	// The program's parser needs a backslash before each quote, and any backslashes that precede a quote doubled.
	trailingBackslashes := arg[len(strings.TrimRight(arg, `\`)):]
	quotedArg := `"` + regexp.MustCompile(`(\\*)"`).ReplaceAllString(arg, `$1$1\"`) + trailingBackslashes + `"`
	if !strings.ContainsAny(arg, `"%`) {
		return quotedArg
	}
	// Quoting does not protect " and % from cmd.exe, so escape every metacharacter, including the quotes.
	return regexp.MustCompile(`["%^&|<>()]`).ReplaceAllString(quotedArg, "^$0")
}
