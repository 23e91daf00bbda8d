package importers

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/text"
	"flamebook/model/charset"
)

const unknownFormat = "not a profile in a known format"

var httpStatus = regexp.MustCompile(`^HTTP/\d(\.\d)? \d{3}\b[^\r\n]*`)

// checkHTTPHeaders comes before any format has its say, since headers can pass for lines of data.
func checkHTTPHeaders(head []byte) error {
	status := httpStatus.Find(textStart(head))
	if status == nil {
		return nil
	}
	return fmt.Errorf("it begins with HTTP headers, %s; download it again without curl's -i or wget's --save-headers", quoted(status))
}

// textStart returns how a file begins, as UTF-8, even if what follows is binary.
func textStart(head []byte) []byte {
	const enough = 4 << 10
	start, _ := charset.NewDecoder().Bytes(head[:min(len(head), enough)]) // it replaces what is invalid, and never fails
	return bytes.TrimLeft(start, " \t\r\n")
}

// unreadKinds are the beginnings of files that people take for a profile or for an archive of some.
var unreadKinds = []struct {
	sniff func(head []byte) bool
	name  string
}{
	{magic("7z\xbc\xaf\x27\x1c"), "a 7-Zip archive, which must be unpacked first"},
	{magic("Rar!\x1a\x07"), "a RAR archive, which must be unpacked first"},
	{magic("\x04\x22\x4d\x18"), "packed with lz4, which lz4 -d undoes"},
	{magic("PK\x07\x08"), "a part of a split zip, which zip -s 0 --out joins"},
	{magic("version https://git-lfs."), "a Git LFS pointer, for which git lfs pull fetches the file"},
}

// whyUnknown says what a member is that no format claims.
func whyUnknown(m *member.Member) error {
	for _, kind := range unreadKinds {
		if kind.sniff(m.Head) {
			return fmt.Errorf("%s: it is %s", unknownFormat, kind.name)
		}
	}
	start := textStart(m.Head)
	if words := wordsOfPage(start); len(words) > 0 {
		return fmt.Errorf("%s: it is HTML or XML that says %s", unknownFormat, quoted(words))
	}
	line, _, _ := bytes.Cut(start, []byte("\n"))
	const fewestBeforeBinary = 10 // a shorter line may be chance, or a magic number
	switch {
	case !isPrintable(line):
	case m.TextHead() != nil:
		return fmt.Errorf("%s: it begins %s", unknownFormat, quoted(line))
	case len(line) >= fewestBeforeBinary:
		return fmt.Errorf("%s: it begins %s, and binary data follows", unknownFormat, quoted(line))
	}
	return errors.New(unknownFormat)
}

var (
	pageTitle = regexp.MustCompile(`(?i)<title[^>]*>([^<]+)`)
	pageTag   = regexp.MustCompile(`(?is)<(style|script).*?(</(style|script)>|$)|<[^>]*(>|$)`)
)

// wordsOfPage returns the title of HTML or XML, or else its text. The first line is only markup.
func wordsOfPage(start []byte) []byte {
	if !bytes.HasPrefix(start, []byte("<")) {
		return nil
	}
	if title := pageTitle.FindSubmatch(start); title != nil {
		return title[1]
	}
	return bytes.TrimSpace(pageTag.ReplaceAll(start, []byte(" ")))
}

func isPrintable(line []byte) bool {
	return len(line) > 0 && !bytes.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) && r != '\x1b' })
}

// secret matches where a credential may begin. Any file in an opened folder can come to be quoted.
var secret = regexp.MustCompile(`(?i)(?:^(?:export )?[\w.-]+ ?=|[?&]\w+=|(?:passw|secret|token|key)\w*"? ?[:=]|://[^/ ]*:|bearer )()|()[\w+]{32}`)

// quoted returns the beginning of a text, on one line.
func quoted(words []byte) string {
	const longest = 100
	whole := strings.Join(strings.Fields(string(words)), " ")
	shown := fmt.Sprintf("%.*s", longest, whole)
	if at := secret.FindStringSubmatchIndex(whole); at != nil {
		shown = shown[:min(len(shown), max(at[2], at[4]))]
	}
	if shown != whole {
		shown += "…"
	}
	return strconv.Quote(shown)
}

var (
	// recodedGzip is gzip's first three bytes, of which the second is no longer 0x8b.
	recodedGzip = regexp.MustCompile(`^\x1f.\x08`)
	utf16Mark   = magic("\xff\xfe")
)

// checkRecoding tells a binary file that was decoded as text and written out again. Windows
// PowerShell writes UTF-16, and later versions write UTF-8 with U+FFFD for what was invalid.
func checkRecoding(head []byte) error {
	const convincing = 3
	start := textStart(head)
	isReplaced := bytes.Count(start, []byte("\uFFFD")) >= convincing && len(start)-len(bytes.ToValidUTF8(start, nil)) < utf8.UTFMax
	if text.IsBinary(start) && (utf16Mark(head) || isReplaced) || recodedGzip.Match(start) {
		return errors.New("a binary file that was spoiled by saving it as text, as PowerShell's > and Out-File do; save it again with curl.exe -o or -OutFile")
	}
	return nil
}

// hasOnlyCRLF reports whether binary data has a CR before each of several LFs, which chance would not give.
func hasOnlyCRLF(data []byte) bool {
	const convincing = 2
	feeds := bytes.Count(data, []byte("\n"))
	return feeds >= convincing && feeds == bytes.Count(data, []byte("\r\n"))
}

var errLineEnds = errors.New("a binary file that was spoiled by turning its LF bytes into CRLF, as docker exec -t, ssh -t and transfers in text mode do")
