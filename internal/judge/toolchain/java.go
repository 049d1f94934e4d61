package toolchain

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"knightpath/internal/judge/process"
)

var javaLanguage = language{
	name:                "Java",
	extensions:          []string{".java"},
	sourceFileName:      "Main.java",
	tools:               []string{"javac"},
	standards:           []standard{{flags: "UTF-8"}, {flags: "ISO-8859-1"}}, // the second accepts any comment
	emptyProgram:        "class Main {}",
	ignoredEnvPattern:   `JAVA_TOOL_OPTIONS|_JAVA_OPTIONS|JDK_JAVAC?_OPTIONS|CLASSPATH`,
	build:               buildJava,
	layOutProject:       layOutJavaProject,
	nonCodePattern:      cCommentPattern + `|(?s:""".*?""")|` + cLiteralPattern,
	entryPointPattern:   javaMainPattern,
	stdinPattern:        `System\s*\.\s*in\b|FileDescriptor|readln`,
	fileInputPattern:    `FileReader|FileInputStream|Scanner\(new File|Files\.(read|lines|newBufferedReader)`,
	startFailurePattern: `(?m)^Error: (Main method .*|Could not find or load .*|LinkageError .*)`,
	errorPattern:        `(?m)^(?:\S.*?: )?error: (.*\S)`,
	rewriteError:        rewriteJavaError,
	parseCrash:          parseJavaCrash,
	runtime: &managedRuntime{
		commandNames:     []string{"java"},
		emptyProgramArgs: []string{"-version"},
		buildOptions:     buildJavaOptions,
		timeFactor:       2,
		memoryFactor:     2,
		extraMemory:      estimateJVMOverhead() - 16*process.MB,
	},
}

const javaMainPattern = `\bvoid\s+main\s*\(`

func buildJava(ctx context.Context, b *build) ([]string, error) {
	s := b.source
	mainClass := "Main"
	if s.projectFiles != nil {
		mainClass, _ = parseJavaClasses(s)
	}
	_, err := b.runTool(ctx, "-J-Duser.language=en", "-encoding", b.standard.flags,
		"-sourcepath", projectDir, "-d", ".", s.getBuildPath())
	return []string{findJVM(b.tool), "-DONLINE_JUDGE=true", "-Djava.io.tmpdir=.", "-cp", b.dir, mainClass}, err
}

// layOutJavaProject puts each file in the directory of its package, where javac finds those that s needs.
func layOutJavaProject(s *Source, files []process.File, err *CompileError) []process.File {
	mainClass, publicClass := parseJavaClasses(s)
	if mainClass == "Main" && (err == nil || publicClass == "Main" && len(s.Project) < 2) {
		return nil
	}
	files[0].Path = publicClass + ".java"
	for i, file := range files {
		packageDir := strings.ReplaceAll(parseJavaPackage(string(s.language.extractCode(file.Data))), ".", "/")
		files[i].Path = path.Join(projectDir, packageDir, path.Base(file.Path))
	}
	// With module-info.java, javac would compile a module.
	return slices.DeleteFunc(files, func(file process.File) bool { return path.Base(file.Path) == "module-info.java" })
}

// parseJavaPackage returns the package of code and a dot, or "".
func parseJavaPackage(code string) string {
	return strings.Replace(findSubmatch(`^\s*package\s+([\pL\w$.]+)\s*(;)`, code), ";", ".", 1)
}

// parseJavaClasses returns the qualified name of the top-level class of s that has a main
// method, preferring Main, and the name of its public class. Each is "Main" if there is none.
func parseJavaClasses(s *Source) (mainClass, publicClass string) {
	const classPattern = `(public\s+(?:\w+\s+)*?)?\b(?:class|enum|interface|record)\s+([\pL\w$]+)`
	code := string(s.language.extractCode(s.Code))
	var currentClass string
	braceDepth := 0
	tokenPattern := regexp.MustCompile(`[{}]|` + classPattern + `|` + javaMainPattern)
	for _, token := range tokenPattern.FindAllStringSubmatch(code, -1) {
		switch {
		case token[0] == "{":
			braceDepth++
		case token[0] == "}":
			braceDepth--
		case token[2] == "" && (mainClass == "" || currentClass == "Main"):
			mainClass = currentClass
		case token[2] != "" && braceDepth == 0:
			currentClass = token[2]
			if token[1] != "" {
				publicClass = currentClass
			}
		}
	}
	return parseJavaPackage(code) + cmp.Or(mainClass, "Main"), cmp.Or(publicClass, "Main")
}

// findJVM prefers the java in the directory of javac, as the first on the PATH may be older.
func findJVM(javac string) string {
	javac, _ = filepath.EvalSymlinks(javac)
	if path, err := exec.LookPath(filepath.Join(filepath.Dir(javac), "java")); err == nil {
		return path
	}
	return "java"
}

// estimateJVMOverhead returns the JVM's non-heap memory.
func estimateJVMOverhead() process.Bytes {
	if runtime.GOOS == "windows" { // includes system libraries
		return 96 * process.MB
	}
	return 48 * process.MB
}

// buildJavaOptions sizes the JVM as judges do, unless the command has -X options of its own.
// By default it sizes its heap from physical memory, and defers garbage collection until far above any limit.
func buildJavaOptions(p *Program) []string {
	if slices.ContainsFunc(p.Command, func(arg string) bool { return strings.HasPrefix(arg, "-X") }) {
		return nil
	}
	return []string{
		"-Duser.language=en", // its messages are parsed
		"-XX:+IgnoreUnrecognizedVMOptions",
		"-XX:+UseSerialGC",
		"-XX:-UsePerfData",
		"-XX:NewRatio=7", // so that one array may occupy most of the heap
		"-Xms8m",
		fmt.Sprintf("-Xmx%dm", max((p.Limits.Memory-estimateJVMOverhead())/process.MB, 8)),
		// An overflow must fit in the limit, and walking the frames can take five times their size.
		"-XX:StackReservedPages=0",
		fmt.Sprintf("-Xss%dm", max(p.stackSize/process.MB/6, 1)),
	}
}

func rewriteJavaError(_ *Source, e *CompileError) {
	if strings.Contains(e.First.Text, "should be declared in a file named") {
		e.First.Text = "a judge expects the public class to be called Main, whatever the file is called"
	}
	if symbol := findSubmatch(`symbol: +(.*\S)`, e.Output); symbol != "" {
		e.First.Text = strings.Replace(e.First.Text, "cannot find symbol", "cannot find "+symbol, 1)
	}
}

func parseJavaCrash(stderr string) (message string, frames []string) {
	startOffset := strings.Index(stderr, `Exception in thread "`)
	if startOffset < 0 {
		return "", nil
	}
	startOffset = max(startOffset, strings.LastIndex(stderr, "\nCaused by: "))
	trace := regexp.MustCompile(`(?m)^\tat (java|jdk|sun)\..*\n`).ReplaceAllString(stderr[startOffset:], "")
	message = findSubmatch(`(?:" |by: )(?:java\.\w+\.)?(.*)`, trace)
	if strings.Contains(message, "StackOverflowError") {
		message = "stack overflow: " + message
	}
	return message, parseFrames(`\tat .*\((\w+\.java):(\d+)\)`, trace)
}

// ReportsStackOverflow reports whether stderr shows that the JVM exhausted its stack.
func ReportsStackOverflow(stderr []byte) bool {
	return bytes.Contains(stderr, []byte("java.lang.StackOverflowError"))
}

// ReportsOutOfMemory reports whether stderr shows that the JVM exhausted its heap.
func ReportsOutOfMemory(stderr []byte) bool {
	return bytes.Contains(stderr, []byte("java.lang.OutOfMemoryError"))
}

// DescribeEntryPointError returns advice if stderr shows that the JVM found no class Main, or else "".
func DescribeEntryPointError(stderr []byte) string {
	if !bytes.Contains(stderr, []byte("find or load main class Main")) {
		return ""
	}
	return "A judge runs the class Main, which must be in no package: check its name, and remove any package line."
}
