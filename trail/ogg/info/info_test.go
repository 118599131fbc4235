package info_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"logdump/trail/ogg"
	"logdump/trail/ogg/info"
	"logdump/trail/trailtest"
)

const replicat = `REPLICAT   RSALES    Last Started 2026-03-02 09:00   Status ABENDED
INTEGRATED
Checkpoint Lag       00:00:00 (updated 00:00:07 ago)
Process ID           30815
Log Read Checkpoint  File /ogg/dirdat/aa000000001
                     2026-03-02 10:04:56.568260  RBA 4684

`

const showch = `Current Checkpoint Detail:

Read Checkpoint #1
  GGS Log Trail
  Startup Checkpoint (starting position in the data source):
    Sequence #: 0
    RBA: 0
    Timestamp: Not Available
    Extract Trail: /ogg/dirdat/aa
  Current Checkpoint (position of last record read in the data source):
    Sequence #: 1
    RBA: 4684
    Timestamp: 2026-03-02 10:04:56.000000
    Extract Trail: /ogg/dirdat/aa

`

const write = `Write Checkpoint #1
  GGS Log Trail
  Current Checkpoint (current write position):
    Sequence #: 3
    RBA: 1090657
    Extract Trail: /u01/app/oracle/product/ogg/dirdat/ra

`

const primary = `EXTRACT    EORA      Last Started 2026-03-02 09:00   Status RUNNING
Checkpoint Lag       00:00:00 (updated 00:00:07 ago)
Log Read Checkpoint  Oracle Redo Logs
                     2026-03-02 10:04:56  Thread 1, Seqno 51, RBA 9000
Log Read Checkpoint  Oracle Redo Logs
                     2026-03-02 10:04:56  Thread 2, Seqno 61, RBA 9000

`

const adminClient = `OGG (https://h:9001 east) 2> INFO ALL
Program     Status      Group       Type             Lag at Chkpt  Time Since Chkpt

ADMINSRVR   RUNNING
DISTSRVR    RUNNING
PMSRVR      STOPPED
RECVSRVR    RUNNING
EXTRACT     RUNNING     ECAP        INTEGRATED       00:00:01      00:00:04
EXTRACT     STOPPED     EOLD        CLASSIC          00:00:00      unknown
REPLICAT    STOPPED     RBILL       PARALLEL NONINT  00:00:00      120:00:09
REPLICAT    ABENDED     RLOG        PARALLEL INT     00:00:00      00:16:16
REPLICAT    KILLED      RNEW        NEW TYPE         unknown       unknown
REPLICAT    WAITING     RWAIT       NONINTEGRATED    00:00:00      00:00:00
DISTPATH    RUNNING     TO_WEST

OGG (https://h:9001 east) 3> INFO REPLICAT RBILL

Replicat   RBILL     Last Started 2026-03-02 09:00   Status STOPPED
Parallel
Checkpoint Lag       00:00:00 (updated 00:00:07 ago)
Log Read Checkpoint  File aa000000004
                     2026-03-02 10:04:56.568260  RBA 900
Encryption Profile   LocalWallet
`

func redo(thread int) string {
	text := fmt.Sprintf("Read Checkpoint #%d\n  Oracle Threaded Redo Log\n", thread)
	for i, kind := range []string{"Startup Checkpoint (starting position in the data source):",
		"Recovery Checkpoint (position of oldest unprocessed transaction in the data source):",
		"Current Checkpoint (position of last record read in the data source):", "BR Begin Recovery Checkpoint:"} {
		text += fmt.Sprintf("  %s\n    Thread #: %d\n    Sequence #: %d\n    RBA: %d,000\n    SCN: 1.%d (429496729%d)\n\n", kind, thread, 10*thread+i, i+1, i, 6+i)
	}
	return text
}

var cases = []struct{ name, text, want string }{
	{"plain", replicat, "REPLICAT RSALES ABENDED integrated /ogg/dirdat/aa 1:4684"},
	{"one name, two trails", replicat + strings.Replace(replicat, "/aa", "/bb", 1), "REPLICAT RSALES ABENDED integrated /ogg/dirdat/aa 1:4684; REPLICAT RSALES ABENDED integrated /ogg/dirdat/bb 1:4684"},
	{"SHOWCH", replicat + showch, "REPLICAT RSALES ABENDED integrated /ogg/dirdat/aa 1:4684"},
	{"pump", strings.Replace(replicat, "REPLICAT", "Extract", 1) + showch + write,
		"EXTRACT RSALES ABENDED /ogg/dirdat/aa 1:4684 writes /u01/app/oracle/product/ogg/dirdat/ra 3:1090657"},
	{"several", `Replicat   rs    Initialized   2026-03-02 09:00   Status STOPPED
COORDINATED  Coordinator  MAXTHREADS 15
Log Read Checkpoint  File C:\GGS\DIRDAT\RT000000
                     First Record  RBA 1,234,567

REPLICAT   RP    Last Started 2026-03-02 09:00   Status RUNNING
Parallel
Log Read Checkpoint  File ./dirdat/u2000000012
                     2026-03-02 10:04:56.568260

  Extract Source                          Begin             End
  ./dirdat/u2000000011                    2026-03-02 09:00  2026-03-02 10:04
`, "REPLICAT RS STOPPED coordinated C:/GGS/DIRDAT/RT 0:1234567; REPLICAT RP RUNNING parallel ./dirdat/u2 <nil>"},
	{"DETAIL", primary + `  Target Extract Trails:

  Trail Name                                       Seqno        RBA     Max MB Trail Type

  ./dirdat/aa                                          2      32682        500 EXTTRAIL
  ./dirdat/bb                                          7          0        500 RMTTRAIL
`, "EXTRACT EORA RUNNING <nil> no trail writes ./dirdat/aa 2:32682 writes ./dirdat/bb 7:0"},
	{"RAC", primary + redo(1) + redo(2),
		"EXTRACT EORA RUNNING <nil> no trail {1 {11 2000 true 4294967297} {12 3000 true 4294967298}} {2 {21 2000 true 4294967297} {22 3000 true 4294967298}}"},
	{"twice, and INFO ALL", "MANAGER     RUNNING\nREPLICAT    RUNNING     RSALES      00:00:00      00:00:07\nREPLICAT    STOPPED     RX          00:00:00      00:00:07\n\n" +
		strings.NewReplacer("ABENDED", "RUNNING", "4684", "1").Replace(replicat) + replicat,
		"REPLICAT RX STOPPED unknown <nil> listed; REPLICAT RSALES ABENDED integrated /ogg/dirdat/aa 1:4684 also [1:1]"},
	{"started since", strings.Replace(replicat, "ABENDED", "STOPPED", 1) + "REPLICAT    RUNNING     RSALES      00:00:00      00:00:07\n",
		"REPLICAT RSALES RUNNING integrated /ogg/dirdat/aa 1:4684"},
	{"the Admin Client", adminClient,
		"EXTRACT ECAP RUNNING <nil> no trail listed; EXTRACT EOLD STOPPED <nil> listed; REPLICAT RLOG ABENDED parallel <nil> listed; " +
			"REPLICAT RNEW KILLED unknown <nil> listed; REPLICAT RWAIT <nil> listed; DISTPATH TO_WEST RUNNING <nil> listed; REPLICAT RBILL STOPPED parallel aa 4:900"},
	{"paths by themselves", "OGG (https://h:9001 east) 7> info distpath all\ntowest     running\ntonorth    paused\n\nPath Name: tosouth\n   Status: stopped\n\nDISTPATH RUNNING TOWEST\n",
		"TONORTH PAUSED <nil> listed; TOSOUTH STOPPED <nil> listed; DISTPATH TOWEST RUNNING <nil> listed"},
	{"a new program", "PROGRAM     STOPPED     P1\nSENDER      WAITING     P2\nDISTSRVR    RUNNING     P3\n", "P1 STOPPED <nil> listed; P2 <nil> listed; P3 RUNNING <nil> listed"},
	{"a question with no answer", replicat + "GGSCI (dw) 9> info replicat rx\nGGSCI (dw) 10>\n", "REPLICAT RSALES ABENDED integrated /ogg/dirdat/aa 1:4684; REPLICAT RX unknown <nil> listed"},
	{"a description", `GGSCI (some-long-host as ggadmin@db) 2> INFO REPLICAT RS, DETAIL

REPLICAT   RS        Last Started 2026-03-02 09:00   Status RUNNING
Description    'old REPLICAT RX'
COORDINATED          Coordinator                      MAXTHREADS 2
Checkpoint Lag       00:00:00 (updated 00:00:07 ago)
Log Read Checkpoint  File C:\Program Files\OGG\dirdat\aa000000001
                     2026-03-02 10:04:56.568260  RBA 4684

ID  Group Name PID  Status
1   RS001      811  RUNNING
2   RS002      812  RUNNING
`, "REPLICAT RS RUNNING coordinated C:/Program Files/OGG/dirdat/aa 1:4684"},
	{"a thread that has not stopped with its coordinator", `REPLICAT   RS        Last Started 2026-03-02 09:00   Status STOPPED
COORDINATED          Coordinator                      MAXTHREADS 3
Log Read Checkpoint  File ./dirdat/aa000000001
                     2026-03-02 10:04:56.568260  RBA 4684

ID  Group Name PID  Status
1   RS001      811  STOPPED
2   RS002      812  ABENDED
3   RS003      813  STOPPED
`, "REPLICAT RS ABENDED coordinated ./dirdat/aa 1:4684"},
	{"messages", `Manager is running (IP port h.7809, Process ID 5).
Sending STOP request to REPLICAT RSALES ...
Request processed.
No EXTRACT groups found, but some coordinated threads may have been excluded.
REPLICAT RQ: STOPPED
` + replicat + `Integrated Replicat low watermark: 0.1234
(All source transactions prior to this scn have been applied)
Checkpoint file      /ogg/dirchk/RSALES.cpr
Error log            /ogg/ggserr.log
`, "REPLICAT RQ STOPPED unknown <nil> listed; REPLICAT RSALES ABENDED integrated /ogg/dirdat/aa 1:4684"},
}

func facts(processes []*info.Process) string {
	var all []string
	for _, p := range processes {
		s := fmt.Sprintln(p.Kind, p.Name, p.Status, p.Mode, p.Trail, p.Checkpoint)
		if p.Also != nil {
			s += fmt.Sprintln("also", p.Also)
		}
		if p.NoTrail {
			s += "no trail "
		}
		if p.OnlyListed {
			s += "listed "
		}
		for _, w := range p.Writes {
			s += fmt.Sprintln("writes", w.Trail, w.Position)
		}
		for _, thread := range p.Threads {
			s += fmt.Sprintln(thread)
		}
		all = append(all, strings.Join(strings.Fields(s), " "))
	}
	return strings.Join(all, "; ")
}

// withoutTypes drops what the Type column says of a process that is only listed. A cut there leaves it
// unknown, as a cut at a blank in a path loses the blank.
func withoutTypes(facts string) string {
	return regexp.MustCompile(`( parallel| unknown)? <nil>( no trail)? listed`).ReplaceAllString(strings.ReplaceAll(facts, "Program Files", "ProgramFiles"), " listed")
}

func TestFormsHoweverPasted(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			for how, text := range trailtest.PastedForms(c.text) {
				processes, err := info.Read(strings.NewReader(text))
				got := facts(processes)
				if strings.HasPrefix(how, "cut") && withoutTypes(got) == withoutTypes(c.want) {
					continue
				}
				if err != nil || got != c.want {
					t.Fatalf("%s: %v\n got %s\nwant %s\n%s", how, err, got, c.want, text)
				}
			}
		})
	}
}

func TestAStartAfterTheCheckpoint(t *testing.T) {
	for _, line := range []string{
		"REPLICAT RSALES starting", "OGG (https://h:9001 east) 5> start replicat rsales",
		"2026-03-02T12:00:01Z  INFO    OGG-00975  Replicat group RSALES starting.", "2026-03-02T12:00:01Z  INFO    OGG-15445  Replicat group RSALES started.",
	} {
		expectFacts(t, line, replicat+line+"\n", "REPLICAT RSALES STARTING integrated /ogg/dirdat/aa 1:4684")
	}
}

func TestAQuotedMail(t *testing.T) {
	expectFacts(t, "quoted", strings.ReplaceAll("\n"+replicat+showch, "\n", "\n> > "), cases[0].want)
}

func TestRefusals(t *testing.T) {
	_, headless, _ := strings.Cut(replicat, "\n")
	for text, want := range map[string]string{
		replicat + "GGSCI (dw) 5> start er *\n":                                          "cut short",
		replicat + "OGG (https://h:9001 east) 5> alter rsales, extseqno 0, extrba 0\n":   "changes a process",
		replicat + "2026-03-02T12:00:01Z  INFO    OGG-08100  Replicat RSALES altered.\n": "changes a process",
		replicat + "2026-03-02T12:00:01Z  INFO    OGG-08100  Replicat added.\n":          "changes a process",
		replicat + "GGSCI (dw1) 2> info rhr\n\n":                                         "cut short",
		replicat + "--More--(45%)":                                                       "cut short",
		"hello":                                                                          "no process found",
		headless + replicat:                                                              "cannot tell whose the first checkpoint is",
		replicat + headless:                                                              "RSALES: cannot tell whose a second checkpoint is",
		replicat + strings.Replace(replicat, "Last", "Was Last", 1):                      "cannot tell what the line",
		replicat + "the path to the west is paused\n":                                    `cannot tell what the line "the path to the west is paused" says`,
		replicat + "ssh: connect to host b port 22: No route to host\n":                  "cannot tell what the line",
		replicat + "ERROR: Invalid command.\n":                                           "cannot tell what the line",
		replicat + "Name: west\nRole: sender\nStatus: running\n":                         "cannot tell what the line",
		replicat + strings.Replace(showch, "4684", "99", 1):                              "is 1:4684, but its Current Checkpoint is 1:99",
		strings.Replace(replicat, "RSALES", "R;\x1b[2J", 1):                              "is not the name of a process",
		strings.Repeat(" ", 16<<20+1):                                                    "longer than 16 MB",
	} {
		if _, err := info.Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range cases {
		f.Add(c.text)
	}
	for _, c := range replies {
		f.Add(c.json)
	}
	f.Fuzz(func(t *testing.T, text string) {
		processes, _ := info.Read(strings.NewReader(text))
		for _, p := range processes {
			negative := p.Checkpoint != nil && min(p.Checkpoint.RBA, int64(p.Checkpoint.Seqno)) < 0
			if negative || !ogg.IsGroupName(p.Name) {
				t.Errorf("%+v", p)
			}
		}
	})
}
