package syntax

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"logdump/trail/text"
)

// ParseZone reads LOCAL, GMT, GMT ±hh[:mm] or a name such as Asia/Seoul, in any letter case.
func ParseZone(typed string) (*time.Location, error) {
	const mostHours = 14 // that any zone is from GMT
	compact := strings.ToUpper(strings.Join(strings.Fields(typed), ""))
	if compact == "LOCAL" {
		return text.LocalZone(), nil
	}
	if parts := regexp.MustCompile(`^(?:GMT|UTC|Z$)?(?:([-+])(\d\d?)(?::?([0-5]\d))?)?$`).FindStringSubmatch(compact); parts != nil {
		hours, _ := strconv.Atoi(parts[2])
		minutes, _ := strconv.Atoi(parts[3])
		offset := hours*3600 + minutes*60
		if parts[1] == "-" {
			offset = -offset
		}
		if offset == 0 {
			return time.FixedZone("GMT", 0), nil
		} else if hours <= mostHours {
			return time.FixedZone("GMT"+time.Time{}.In(time.FixedZone("", offset)).Format("-07:00"), offset), nil
		}
	}
	// The names of zones are case-sensitive, so try the usual spellings: Asia/Seoul, CET, US/Eastern.
	titled := regexp.MustCompile(`(^|[/_-])[a-z]`).ReplaceAllStringFunc(strings.ToLower(typed), strings.ToUpper)
	for _, name := range []string{typed, titled, compact, strings.Replace(titled, "Us/", "US/", 1)} {
		if zone, err := time.LoadLocation(name); err == nil {
			return zone, nil
		}
	}
	if zone, ok := text.POSIXZone(typed); ok {
		return zone, nil
	}
	return nil, Errorf("%s is not a time zone such as Asia/Seoul or GMT+9", Excerpt(typed))
}
