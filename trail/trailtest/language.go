package trailtest

import (
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"

	"logdump/trail/format"
)

// The character sets in which the Mixed shape can be written.
const (
	UTF8        format.Charset = 0
	Windows1252 format.Charset = 1003
	GBK         format.Charset = 5027
)

// language is a character set with the words beyond ASCII that are written in it.
type language struct {
	charset  string
	encoding encoding.Encoding
	words    string
}

const (
	asciiWords   = `order paid north south account pending review customer delivery invoice warehouse standard express red blue of the and No. 12 O'Neill "rush" A-4410`
	westernWords = "Müller café São Genève Ångström señor œuvre 5€"
	chineseWords = "北京 上海 客户 订单 已付款 仓库"
)

var languages = map[format.Charset]language{
	UTF8:        {"UTF-8", encoding.Nop, westernWords + " " + chineseWords},
	Windows1252: {"windows-1252", charmap.Windows1252, westernWords + " Zürich größe Málaga très København Niño"},
	GBK:         {"GBK", simplifiedchinese.GBK, chineseWords + " 广州 深圳 发票 快递 标准 审核 南方 账户"},
}

// FindCharset returns the code of a character set in which the Mixed shape can be written.
func FindCharset(name string) (format.Charset, bool) {
	for code, l := range languages {
		if strings.EqualFold(l.charset, name) {
			return code, true
		}
	}
	return 0, false
}

// In returns the form for a database in that character set.
func (f Form) In(charset format.Charset) Form {
	f.Charset = charset
	return f
}
