package format

import (
	"io"
	"iter"
	"os"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/text"
)

// A Stream is a sequence of boards. Read behaves like Reader.Read, but may leave batch empty.
type Stream interface {
	Read(batch *Batch, maxBoards int) error
}

// All returns an iterator over the boards of stream. Each board is valid only until
// the next iteration. A read error is yielded last, with a nil board.
func All(stream Stream) iter.Seq2[*board.Board, error] {
	return func(yield func(*board.Board, error) bool) {
		var batch Batch
		var err error
		for err == nil {
			err = stream.Read(&batch, board.Unlimited)
			for i := range batch.Boards {
				if !yield(&batch.Boards[i], nil) {
					return
				}
			}
		}
		if err != io.EOF {
			yield(nil, err)
		}
	}
}

// Collect returns a copy of each board of stream, up to the first error.
func Collect(stream Stream) ([]board.Board, error) {
	var boards []board.Board
	for b, err := range All(stream) {
		if err != nil {
			return boards, err
		}
		boards = append(boards, b.Clone())
	}
	return boards, nil
}

// NewSliceStream returns a Stream of boards that are already in memory.
func NewSliceStream(boards ...board.Board) Stream { return &sliceStream{boards} }

type sliceStream struct{ remainingBoards []board.Board }

func (s *sliceStream) Read(batch *Batch, maxBoards int) error {
	boardIndex := min(maxBoards, len(s.remainingBoards))
	batch.Boards = append(batch.Boards[:0], s.remainingBoards[:boardIndex]...)
	s.remainingBoards = s.remainingBoards[boardIndex:]
	if len(s.remainingBoards) == 0 {
		return io.EOF
	}
	return nil
}

// StdinName is the file name of standard input in messages.
const StdinName = "<stdin>"

// FileStream is a Stream that reads files in order, resetting the parser for each. The name "-" is standard input.
type FileStream struct {
	reader       *Reader
	stdin        io.Reader
	pendingNames []string // not yet opened
	file         *os.File // the last file opened, or nil
	isReading    bool     // reader has not reached the end of the current file
}

// NewFileStream returns a FileStream that opens each of names lazily.
func NewFileStream(options Options, names []string, stdin io.Reader) *FileStream {
	return &FileStream{reader: NewReader(options, "", nil), stdin: stdin, pendingNames: names}
}

// OpenNext returns a Reader at the start of the next file, or io.EOF.
func (f *FileStream) OpenNext() (*Reader, error) {
	f.Close()
	if len(f.pendingNames) == 0 {
		return nil, io.EOF
	}
	name := f.pendingNames[0]
	f.pendingNames = f.pendingNames[1:]
	if name == "-" {
		f.reader.Reset(StdinName, f.stdin)
		return f.reader, nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, text.NewFileError(name, "open", err)
	}
	f.file = file
	f.reader.Reset(name, file)
	return f.reader, nil
}

// Close closes the current file, if any. Read also closes it at EOF or on an error.
func (f *FileStream) Close() { f.file.Close() } // os.File.Close tolerates a nil or closed file

func (f *FileStream) Read(batch *Batch, maxBoards int) error {
	if !f.isReading {
		if _, err := f.OpenNext(); err != nil {
			batch.Boards = batch.Boards[:0]
			return err
		}
	}
	err := f.reader.Read(batch, maxBoards)
	f.isReading = err == nil
	if !f.isReading {
		f.Close()
	}
	if err == io.EOF && len(f.pendingNames) > 0 {
		return nil
	}
	return err
}
