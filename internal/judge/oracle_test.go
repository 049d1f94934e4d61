package judge

import "testing"

func TestAnswerBufferRejectsWriteOverLimit(t *testing.T) {
	b := answerBuffer{&Test{Name: "in", Answers: make([]byte, maxAnswerBytes)}}
	if _, err := b.Write([]byte("1")); err == nil {
		t.Error("Write beyond maxAnswerBytes: err = nil, expected an error")
	}
}
