package cli

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"knightpath/internal/testutil"
)

// TestDocExamplesMatchOutput runs each command in a block marked "console", and expects the lines below it.
func TestDocExamplesMatchOutput(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("requires sh")
	}
	binary := buildBinary(t)
	pages, _ := filepath.Glob("../../docs/*.md")
	consoleBlockPattern := regexp.MustCompile("(?s)```console(\n.*?)\n```")
	outputs := make(map[string]string) // cached by command, as some appear on several pages
	for _, page := range append(pages, "../../README.md") {
		for _, block := range consoleBlockPattern.FindAllStringSubmatch(readFile(page), -1) {
			for _, example := range strings.Split(block[1], "\n$ ")[1:] {
				t.Run(filepath.Base(page), func(t *testing.T) {
					command, expected, _ := strings.Cut(example+"\n", "\n")
					if outputs[command] == "" {
						outputs[command] = runExample(t, binary, command)
					}
					if !matchesExample(outputs[command], expected) {
						t.Errorf("%s\nactual\n%s\nexpected\n%s", command, outputs[command], expected)
					}
				})
			}
		}
	}
	if len(outputs) < 5 {
		t.Errorf("found %d examples, expected at least 5", len(outputs))
	}
}

func runExample(t *testing.T, binary, command string) string {
	if strings.HasSuffix(command, ".py") {
		testutil.RequireTool(t, "python3")
	}
	cmd := exec.Command("sh", "-c", `knightpath() { "$0" "$@"; }; `+command, binary)
	cmd.Dir = "../.."
	output, _ := cmd.CombinedOutput() // many examples show a failure
	return string(output)
}

// matchesExample reports whether actual matches expected, ignoring times and memory. A line "..." matches any lines.
func matchesExample(actual, expected string) bool {
	measurementPattern := regexp.MustCompile(` +[\d.]+s +<?\d+ MB|Add --fail-fast .*\n`) // the hint depends on timing
	pattern := regexp.QuoteMeta(measurementPattern.ReplaceAllString(expected, ""))
	pattern = strings.ReplaceAll(pattern, "\n\\.\\.\\.\n", "\n(.*\n)*")
	return regexp.MustCompile("^" + pattern + "\n?$").MatchString(measurementPattern.ReplaceAllString(actual, ""))
}

func TestDocLinksResolve(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md", "../../CHANGELOG.md") {
		for _, link := range regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`).FindAllStringSubmatch(readFile(page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			heading := "# " + strings.ReplaceAll(link[2], "-", " ") + "\n"
			if !fileExists(target) || link[2] != "" && !strings.Contains(strings.ToLower(readFile(target)), heading) {
				t.Errorf("%s: the link %s has no target", page, link[0])
			}
		}
	}
}
