package info_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"logdump/trail/ogg/info"
	"logdump/trail/trailtest"
)

func replyAt(resource, response string) string {
	return fmt.Sprintf(`{"$schema":"api:standardResponse","links":[{"rel":"describedby","href":"https://h:9012/services/v2/metadata-catalog/x"},`+
		`{"rel":"self","href":"https://h:9012/services/%s"}],"messages":[],"response":%s}`, resource, response)
}

const (
	status      = `{"$schema":"ogg:replicatStatus","status":"stopped","lag":3,"position":{"path":"/u02/data/","name":"bl","sequence":4,"offset":900}}`
	checkpoints = `{"$schema":"ogg:replicatCheckpoints","current":{"input":[{"starting":{"path":"/u02/data","name":"bl","sequence":0,"offset":0},` +
		`"current":{"path":"/u02/data","name":"bl","sequence":4,"offset":"900"}}]}}`
)

var replies = []struct{ name, json, want string }{
	{"status", replyAt("v2/replicats/RBILL/info/status", status), "REPLICAT RBILL STOPPED unknown /u02/data/bl 4:900"},
	{"checkpoints, through a proxy", replyAt("east/adminsrvr/v2/replicats/r%24b/info/checkpoints", checkpoints), "REPLICAT R$B unknown /u02/data/bl 4:900"},
	{"bare", status, "REPLICAT REPLY-1 STOPPED unknown /u02/data/bl 4:900"},
	{"Windows", strings.Replace(status, "/u02/data/", `D:\\ogg data\\`, 1), "REPLICAT REPLY-1 STOPPED unknown D:/ogg data/bl 4:900"},
	{"BEGIN NOW", strings.Replace(status, "900", "-1", 1), "REPLICAT REPLY-1 STOPPED unknown /u02/data/bl <nil>"},
	{"no offset", strings.Replace(status, `,"offset":900`, "", 1), "REPLICAT REPLY-1 STOPPED unknown /u02/data/bl <nil>"},
	{"a writer", replyAt("v2/extracts/ECAP/info/checkpoints", `{"$schema":"ogg:extractCheckpoints","current":{`+
		`"input":[{"current":{"thread":1,"sequence":77,"offset":5,"name":null}}],"output":[{"current":{"sequence":5,"offset":1200}}]}}`), "EXTRACT ECAP <nil> no trail writes 5:1200"},
	{"an Extract's status", replyAt("v2/extracts/ECAP/info/status", `{"$schema":"ogg:extractStatus","status":"running","position":"0.81234"}`), "EXTRACT ECAP RUNNING <nil> listed"},
	{"a path", replyAt("v2/sources/west/checkpoints", strings.Replace(checkpoints, "replicat", "distPath", 1)), "DISTPATH WEST /u02/data/bl 4:900"},
	{"a path in a new form", replyAt("v2/sources/west/info", `{"status":"running","from":{"seqno":4}}`), "DISTPATH WEST RUNNING <nil> listed"},
	{"a list", replyAt("v2/replicats", `{"$schema":"ogg:collection","items":[{"name":"RA","status":"abended"},{"links":[{"href":"/services/v2/replicats/RB"}]}]}`),
		"REPLICAT RA ABENDED unknown <nil> listed; REPLICAT RB unknown <nil> listed"},
}

func pretty(t *testing.T, text string) string {
	var b bytes.Buffer
	if err := json.Indent(&b, []byte(text), "", "  "); err != nil {
		t.Fatal(err)
	}
	return b.String() + "\n"
}

func expectFacts(t *testing.T, how, text, want string) {
	t.Helper()
	processes, err := info.Read(strings.NewReader(text))
	if got := facts(processes); err != nil || got != want {
		t.Errorf("%s: %v\n got %s\nwant %s", how, err, got, want)
	}
}

func TestRepliesHoweverSaved(t *testing.T) {
	for _, c := range replies {
		forms := trailtest.PastedForms(pretty(t, c.json))
		forms["one line"] = c.json
		forms["a mark"] = "\ufeff" + c.json
		forms["an array"] = pretty(t, "["+c.json+"]")
		forms["from a terminal"] = "[ogg@h ~]$ curl -s $URL\n" + c.json + "[ogg@h ~]$ "
		for how, text := range forms {
			if !strings.HasPrefix(how, "cut") {
				expectFacts(t, c.name+", "+how, text, c.want)
			} else if _, err := info.Read(strings.NewReader(text)); err == nil {
				expectFacts(t, c.name+", "+how, text, c.want)
			}
		}
	}
}

func TestSeveralReplies(t *testing.T) {
	all := []string{replyAt("v2/replicats/RA/info/status", status), replyAt("v2/replicats/RA/info/checkpoints", checkpoints), status, status}
	const want = "REPLICAT RA STOPPED unknown /u02/data/bl 4:900; REPLICAT REPLY-1 STOPPED unknown /u02/data/bl 4:900; REPLICAT REPLY-2 STOPPED unknown /u02/data/bl 4:900"
	for _, between := range []string{"", "\n", "\r\n\ufeff", "\n$ curl $URL\n"} {
		expectFacts(t, "in a row", strings.Join(all, between), want)
	}
	expectFacts(t, "a request with no reply", all[0]+"\n$ curl -s $H/v2/replicats/RB/info/status\n", "REPLICAT RA STOPPED unknown /u02/data/bl 4:900; RB <nil> listed")
	expectFacts(t, "a request with its reply", "$ curl -s $H/v2/replicats/RA/info/status\n"+all[0], "REPLICAT RA STOPPED unknown /u02/data/bl 4:900")
	expectFacts(t, "an array", "["+strings.Join(all, ",")+"]", want)
	expectFacts(t, "with INFO ALL", "REPLICAT STOPPED RA COORDINATED 00:00:00 00:00:00\nREPLICAT STOPPED RB 00:00:00 00:00:00\n"+all[0],
		"REPLICAT RB STOPPED unknown <nil> listed; REPLICAT RA STOPPED coordinated /u02/data/bl 4:900")
}

func TestRepliesThatAreRefused(t *testing.T) {
	good := replyAt("v2/replicats/RA/info/status", status)
	for text, want := range map[string]string{
		good[:len(good)-9]:                   "cannot read the JSON",
		"\n<h1>503 Service Unavailable</h1>": "cannot tell what the line",
		"\nupstream connect error\n" + good:  "cannot tell what the line",
		`{"hello":1}`:                        "cannot tell what the JSON is about",
		`{"messages":[{"severity":"ERROR","title":"Not authorized."}]}`: `holds the error "Not authorized."`,
		replyAt("v2/replicats/R%1b/info/status", status):                "is not the name of a process",
	} {
		if _, err := info.Read(strings.NewReader(good + text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
