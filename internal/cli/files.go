package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"knightpath/internal/judge"
	"knightpath/internal/text"
)

// WriteOutput calls write with the file at path, or standard output if path is "" or "-". It never overwrites inputs.
func (env *Env) WriteOutput(path string, inputs []string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(env.wrapStdout())
	}
	if env.isSameFile(path, inputs...) {
		return newUsageError("--output would replace the input %s", text.Escape(path))
	}
	ctx, stop := newInterruptContext()
	defer stop()
	return env.writeAtomically(ctx, path, write)
}

// writeAtomically commits path only if write succeeds. It returns when ctx is canceled, even if write is blocked.
func (env *Env) writeAtomically(ctx context.Context, path string, write func(io.Writer) error) error {
	out, err := env.openOutput(path)
	if err != nil {
		return err
	}
	defer out.discard()
	writeResult := make(chan error, 1)
	go func() { writeResult <- write(out) }()
	select {
	case err := <-writeResult:
		return out.commit(err)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// spoolInput returns a path from which the named input can be read repeatedly. A pipe, a device or a file
// descriptor of this process is first copied into dir.
func (env *Env) spoolInput(ctx context.Context, name, dir string) (string, error) {
	info, err := os.Stat(name)
	if !isOwnDescriptorPath(name) && (err != nil || info.Mode().IsRegular() || info.IsDir()) {
		return name, nil
	}
	path := filepath.Join(dir, fmt.Sprintf("copy%d", rand.Uint32()))
	return path, env.writeAtomically(ctx, path, func(writer io.Writer) error {
		reader := env.Stdin
		if name != "-" {
			file, err := os.Open(name)
			if err != nil {
				return text.NewFileError(name, "open", err)
			}
			defer file.Close()
			reader = file
		}
		_, err := io.Copy(writer, reader)
		return err
	})
}

// An outputFile is an open output. A regular file is replaced atomically, by renaming a temporary file.
type outputFile struct {
	name       string // the display name in errors
	writer     io.Writer
	file       *os.File // nil for stdout and stderr
	targetPath string   // the path to which commit renames file, or empty if file is written directly
}

func (o *outputFile) Write(p []byte) (int, error) {
	n, err := o.writer.Write(p)
	return n, text.NewFileError(o.name, "write", err)
}

func (env *Env) wrapStdout() *outputFile { return &outputFile{name: "<stdout>", writer: env.Stdout} }

func (env *Env) printf(format string, args ...any) error {
	_, err := fmt.Fprintf(env.wrapStdout(), format, args...)
	return err
}

// openOutput opens path for writing. Standard streams, devices and pipes are appended to directly.
func (env *Env) openOutput(path string) (*outputFile, error) {
	info, err := os.Stat(path)
	switch {
	case path == "-" || isSameStream(path, env.Stdout):
		return env.wrapStdout(), nil
	case isSameStream(path, env.Stderr):
		return &outputFile{name: "<stderr>", writer: env.Stderr}, nil
	case errors.Is(err, fs.ErrNotExist):
		return createTempFile(path, nil)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return nil, text.NewFileError(path, "write", err)
	}
	if info == nil || !info.Mode().IsRegular() || isOwnDescriptorPath(path) {
		return &outputFile{name: path, writer: file, file: file}, nil
	}
	file.Close()
	return createTempFile(path, info)
}

// isSameFile reports whether path is the same regular file as one of names, in which "-" is standard input.
func (env *Env) isSameFile(path string, names ...string) bool {
	targetInfo, err := os.Stat(path)
	return err == nil && targetInfo.Mode().IsRegular() && slices.ContainsFunc(names, func(name string) bool {
		info, _ := os.Stat(name)
		if name == "-" {
			info = statStream(env.Stdin)
		}
		return os.SameFile(targetInfo, info)
	})
}

// isOwnDescriptorPath reports whether name is a file descriptor of this process, which a child cannot open by name.
func isOwnDescriptorPath(name string) bool {
	return name == "-" || name == "/dev/stdin" ||
		strings.HasPrefix(name, "/dev/fd/") || strings.HasPrefix(name, "/proc/self/")
}

// isSameStream reports whether path is the regular file or socket to which stream writes.
func isSameStream(path string, stream io.Writer) bool {
	info, _ := os.Stat(path)
	return os.SameFile(info, statStream(stream)) && (info.Mode().IsRegular() || info.Mode()&fs.ModeSocket != 0)
}

// statStream returns nil unless stream is an open file.
func statStream(stream any) fs.FileInfo {
	file, _ := stream.(*os.File)
	info, _ := file.Stat()
	return info
}

// createTempFile creates a hidden file in the directory of path's target, with the permissions in oldInfo, if any.
func createTempFile(path string, oldInfo fs.FileInfo) (*outputFile, error) {
	targetPath := resolveSymlinks(path)
	mode := fs.FileMode(0o666)
	if oldInfo != nil {
		mode = oldInfo.Mode().Perm()
	}
	dir, _ := filepath.Split(targetPath)
	tempPath := fmt.Sprintf("%s.knightpath-%d", dir, rand.Uint64())
	file, err := os.OpenFile(tempPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, text.NewFileError(path, "write", err)
	}
	if oldInfo != nil {
		file.Chmod(mode) // overrides the umask; fails on file systems without permissions
	}
	return &outputFile{name: path, writer: file, file: file, targetPath: targetPath}, nil
}

// resolveSymlinks returns the final target of path, which need not exist. The symlinks must not form a cycle.
func resolveSymlinks(path string) string {
	for {
		linkTarget, err := os.Readlink(path)
		if err != nil {
			return path
		}
		if dir, _ := filepath.Split(path); !filepath.IsAbs(linkTarget) {
			linkTarget = dir + linkTarget // filepath.Join would resolve ".." lexically, ignoring symlinks
		}
		path = linkTarget
	}
}

// commit closes o, and renames it to o.targetPath if that is set. A non-nil writeErr is returned instead.
func (o *outputFile) commit(writeErr error) error {
	if writeErr != nil || o.file == nil {
		return writeErr
	}
	err := o.file.Close()
	if err == nil && o.targetPath != "" {
		err = os.Rename(o.file.Name(), o.targetPath)
	}
	return text.NewFileError(o.name, "write", err)
}

// saveInput commits the input of test to o, the file of --save. It does nothing if either is nil.
func (o *outputFile) saveInput(test *judge.Test) error {
	if o == nil || test == nil {
		return nil
	}
	return o.commit(test.WriteInput(o))
}

// discard closes o, and removes the temporary file unless commit has renamed it.
func (o *outputFile) discard() {
	o.file.Close() // does nothing if o.file is nil
	if o.targetPath != "" {
		os.Remove(o.file.Name())
	}
}
