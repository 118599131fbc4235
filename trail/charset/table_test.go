package charset

import (
	"testing"

	"logdump/trail/format"
)

// A set's number is its place in its run, so one more or fewer moves the last.
func TestEachRunEndsAtItsNumber(t *testing.T) {
	for code, want := range map[format.Charset]string{11: "BOCU-1", 1124: "IBM5233", 5041: "EUC-TW-2014", 10229: "zht32tris"} {
		if Name(code) != want {
			t.Errorf("%d is %s, not %s", code, Name(code), want)
		}
	}
}

func TestEachDecoderThatIsNamedExists(t *testing.T) {
	for _, run := range known {
		for i, e := range run.entries {
			if named := e.decoder != noDecoder && e.decoder != asciiOnly; ByCode(format.Charset(run.first+i)).HasDecoder() != named {
				t.Errorf("%s, with the decoder %q", e.name, e.decoder)
			}
		}
	}
}
