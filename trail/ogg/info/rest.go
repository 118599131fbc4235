package info

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strconv"
	"strings"

	"logdump/trail"
	"logdump/trail/ogg"
	"logdump/trail/text"
)

// reply is an answer of the REST API, or an item of a list in one.
// Its fields stand under Response, or in the reply itself after jq .response.
type reply struct {
	Links []struct {
		Href string `json:"href"`
	} `json:"links"`
	Response *reply `json:"response"`
	Messages []struct {
		Severity string `json:"severity"`
		Title    string `json:"title"`
	} `json:"messages"`

	Schema string `json:"$schema"`
	Status string `json:"status"`
	// Position is a place for a Replicat. For an Extract it can be a string.
	Position json.RawMessage `json:"position"`
	Current  *struct {
		Input  []replyCheckpoint `json:"input"`
		Output []replyCheckpoint `json:"output"`
	} `json:"current"`

	Items []reply `json:"items"`
	Name  string  `json:"name"`
}

type replyCheckpoint struct {
	Current  place `json:"current"`
	Recovery place `json:"recovery"`
}

// place is a position in a trail. Its numbers may be in quotes.
type place struct {
	Path     string      `json:"path"`
	Name     string      `json:"name"`
	Sequence json.Number `json:"sequence"`
	Offset   json.Number `json:"offset"`
}

var (
	jsonStart = text.LazyRegexp(`(\[\s*)*\{\s*"`)
	// A reverse proxy puts the deployment's name before the version.
	resourceLink = text.LazyRegexp(`/v\d+/(replicats|extracts|sources|targets)(?:/([^/?#]+))?`)
	schemaName   = text.LazyRegexp(`^ogg:(replicat|extract|distPath)`)
)

// kinds has the words of links and schemas. "targets", a path that its receiver starts, has no kind.
var kinds = map[string]ogg.Kind{
	"replicats": ogg.Replicat, "replicat": ogg.Replicat,
	"extracts": ogg.Extract, "extract": ogg.Extract,
	"sources": DistPath, "distPath": DistPath,
}

// startOfJSON returns where the first reply or array of replies begins, or the text's length.
func startOfJSON(t ogg.Pasted) int {
	if at := jsonStart().FindStringIndex(string(t)); at != nil {
		return at[0]
	}
	return len(t)
}

// readJSON reads the reply or the array at the start of s, if s is not empty, and says how long that is.
func readJSON(s string) (processes []*Process, length int, err error) {
	if s == "" {
		return nil, 0, nil
	}
	decoder := json.NewDecoder(strings.NewReader(s))
	replies := make([]reply, 1)
	if s[0] == '[' {
		err = decoder.Decode(&replies)
	} else {
		err = decoder.Decode(&replies[0])
	}
	if err != nil {
		return nil, 0, fmt.Errorf("cannot read the JSON that starts with %.40q: %w", s, err)
	}
	for _, r := range replies {
		found, err := r.processes()
		if err != nil {
			return nil, 0, err
		}
		processes = append(processes, found...)
	}
	return processes, int(decoder.InputOffset()), nil
}

// processes returns the one that a reply is about, or those that it lists.
func (r *reply) processes() ([]*Process, error) {
	for _, m := range r.Messages {
		if strings.EqualFold(m.Severity, "ERROR") {
			return nil, fmt.Errorf("cannot tell what a reply would have said, as it holds the error %.100q", m.Title)
		}
	}
	body := r
	if r.Response != nil {
		body = r.Response
	}
	kind, name := r.subject()
	if body.Items != nil && name == "" {
		return body.listed(kind), nil
	}
	if m := schemaName().FindStringSubmatch(body.Schema); m != nil {
		kind = kinds[m[1]]
	}

	p := &Process{Name: name, Kind: kind, Status: parseStatus(body.Status), FromReply: true}
	if kind == ogg.Replicat {
		p.Mode = UnknownMode
	}
	p.readReply(body)
	if name == "" && (kind == "" || p.OnlyListed) {
		return nil, errors.New("cannot tell what the JSON is about: it is no reply on the status or the checkpoints of a process")
	}
	return []*Process{p}, nil
}

// subject returns what the links say that a reply is about.
func (r *reply) subject() (kind ogg.Kind, name string) {
	for _, link := range r.Links {
		m := resourceLink().FindStringSubmatch(link.Href)
		if m == nil || name != "" {
			continue
		}
		kind, name = kinds[m[1]], m[2]
		if unescaped, err := url.PathUnescape(name); err == nil {
			name = unescaped
		}
	}
	return kind, strings.ToUpper(name)
}

// listed returns the items of a list of processes.
func (r *reply) listed(kind ogg.Kind) (listed []*Process) {
	for _, item := range r.Items {
		p := &Process{Status: parseStatus(item.Status), OnlyListed: true}
		p.Kind, p.Name = item.subject()
		if p.Name == "" {
			p.Kind, p.Name = kind, strings.ToUpper(item.Name)
		}
		p.readType("")
		listed = append(listed, p)
	}
	return listed
}

// readReply goes by the fields that a reply has, and not by its schema, as the schemas of a distribution path are not known.
func (p *Process) readReply(body *reply) {
	var input replyCheckpoint
	if body.Current == nil {
		_ = json.Unmarshal(body.Position, &input.Current) // a Position of another form names no trail
	} else if len(body.Current.Input) > 0 {
		input = body.Current.Input[0]
	}
	if p.Trail = input.Current.trail(); p.Trail != "" {
		p.Checkpoint = input.Current.position()
		p.addPosition(input.Recovery.position())
		if body.Current != nil && len(body.Current.Input) > 1 {
			p.Checkpoint = nil // no reader of a trail is known to have two
		}
		return
	}
	if p.Kind == ogg.Extract && body.Current != nil {
		for _, output := range body.Current.Output {
			if at := output.Current.position(); at != nil {
				p.Writes = append(p.Writes, Output{output.Current.trail(), *at})
			}
		}
	}
	p.NoTrail = len(p.Writes) > 0
	p.OnlyListed = !p.NoTrail
}

// trail returns the path of the trail, or "" where the place is not in one.
func (p place) trail() string {
	name := path.Join(ogg.Pasted(p.Path).Path(), ogg.Pasted(p.Name).Path())
	if p.Name == "" || !isTrailPath(name) {
		return ""
	}
	return name
}

// position returns nil where a number is missing or, as after BEGIN NOW, negative.
func (p place) position() *trail.Position {
	seqno, err := strconv.ParseUint(p.Sequence.String(), 10, 31)
	if err != nil {
		return nil
	}
	rba, err := strconv.ParseUint(p.Offset.String(), 10, 63)
	if err != nil {
		return nil
	}
	return &trail.Position{Seqno: int(seqno), RBA: int64(rba)}
}
