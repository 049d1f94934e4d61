package process

import (
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"

	"knightpath/internal/text"
)

// A runDir is a supervisor's directory. It contains the files of the three streams and the scratch directory.
type runDir string

var streamNames = []string{"stdin", "stdout", "stderr"}

func (d runDir) getStreamPath(name string) string { return filepath.Join(string(d), name) }
func (d runDir) getScratchDir() string            { return filepath.Join(string(d), "scratch") }

// writeInputs copies files and input into d, so that the program cannot overwrite the originals.
func (d runDir) writeInputs(files []File, input io.ReadSeeker) error {
	if err := WriteFiles(d.getScratchDir(), files); err != nil {
		return err
	}
	// A confined thread cannot create these files. O_TRUNC would force a flush on some file systems.
	const flag = os.O_CREATE | os.O_WRONLY
	stdin, stdinErr := os.OpenFile(d.getStreamPath("stdin"), flag, 0o666)
	stdout, stdoutErr := os.OpenFile(d.getStreamPath("stdout"), flag, 0o666)
	stderr, stderrErr := os.OpenFile(d.getStreamPath("stderr"), flag, 0o666)
	input.Seek(0, io.SeekStart)
	size, copyErr := io.Copy(stdin, input)
	err := cmp.Or(stdinErr, stdoutErr, stderrErr, copyErr, stdin.Truncate(size))
	return cmp.Or(err, stdin.Close(), stdout.Close(), stderr.Close())
}

// WriteFiles writes files below dir, with the directories that their paths need.
func WriteFiles(dir string, files []File) error {
	for _, file := range files {
		path := filepath.Join(dir, file.Path)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, file.Data, 0o666)); err != nil {
			return err
		}
	}
	return nil
}

// removeRunFiles deletes what a run wrote. It keeps empty outputs and a small input, as recreating them is slow.
func (d runDir) removeRunFiles() error {
	entries, err := os.ReadDir(d.getScratchDir())
	for _, entry := range entries {
		err = cmp.Or(err, os.RemoveAll(filepath.Join(d.getScratchDir(), entry.Name())))
	}
	for _, name := range streamNames {
		if size := getFileSize(d.getStreamPath(name)); size > MB || size > 0 && name != "stdin" {
			err = cmp.Or(err, os.Remove(d.getStreamPath(name))) // truncation would force a flush on some file systems
		}
	}
	return err
}

// CheckDiskSpace returns an error if dir has under size bytes free, so a failed write is not attributed to the program.
func CheckDiskSpace(dir string, size Bytes) error {
	path := filepath.Join(dir, fmt.Sprint("space-probe-", rand.Uint32()))
	defer os.Remove(path)
	if err := os.WriteFile(path, make([]byte, size), 0o666); err != nil {
		return NewTempDirError(err)
	}
	return nil
}

// NewTempDirError reports err as a failure of the temporary directory.
func NewTempDirError(err error) error {
	return text.NewFileError(os.TempDir(), "use the temporary directory", err)
}

// readHeadTail returns the first headSize bytes and the last tailSize bytes of the file at path.
func readHeadTail(path string, headSize, tailSize int64) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	size, _ := file.Seek(0, io.SeekEnd)
	data, _ := io.ReadAll(io.MultiReader(
		io.NewSectionReader(file, 0, min(headSize, size)),
		io.NewSectionReader(file, max(headSize, size-tailSize), tailSize)))
	return data
}
