package importers

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"

	"flamebook/importers/internal/formattest"
	"flamebook/testdata/kit"
)

func TestARefusalQuotesTheFile(t *testing.T) {
	for text, want := range map[string]string{
		"404 page not found\n":                                                      `it begins "404 page not found"`,
		"\r\nerror code: 1020":                                                      `it begins "error code: 1020"`,
		"Error 502\nStatus 502\n":                                                   `it begins "Error 502"`,
		"{\n  \"error\": \"gone\"\n}":                                               `\"error\": \"gone\"`,
		"<html>\r\n<head><title>504 Gateway Time-out</title></head>":                `says "504 Gateway Time-out"`,
		"<?xml version=\"1.0\"?>\n<Error><Code>AccessDenied</Code></Error>":         `says "AccessDenied"`,
		"<html><style>p {}</style><body><h1>503 Service Unavailable</h1>":           `says "503 Service Unavailable"`,
		"HTTP/1.1 200 OK\r\nContent-Length: 18\r\n\r\na;b 1\na;c 2\na;d 3\n":        `HTTP headers, "HTTP/1.1 200 OK"`,
		"HTTP/2 200 \r\n\r\n" + string(fixture(t, "pprof/bakery.pb.gz")):            "HTTP headers",
		"Defaulted container shop\n" + string(fixture(t, "pprof/bakery.pb.gz")):     `"Defaulted container shop", and binary data follows`,
		"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n": "git lfs pull",
		"7z\xbc\xaf\x27\x1c\x00\x04":                                                "7-Zip",
		string(formattest.UTF16("Unauthorized\r\n")):                                `it begins "Unauthorized"`,
		strings.Repeat("so long ", 50):                                              `so l…"`,
	} {
		refuses(t, openBytes(t, []byte(text)), want)
		refuses(t, NewLoader(DefaultOptions()).OpenBytes(t.Context(), "cpu.folded", []byte(text)), want)
	}
}

func TestARefusalQuotesNoCredential(t *testing.T) {
	for _, text := range []string{"DB=hunter2", "password: hunter2", `{"api_key": "hunter2"}`, "https://me:hunter2@shop.example", strings.Repeat("hunter2", 6)} {
		if reason := openBytes(t, []byte(text)).Skipped[0].Reason; strings.Contains(reason, "hunter2") {
			t.Errorf("%q gave %s", text, reason)
		}
	}
}

func TestBinaryFilesSavedAsText(t *testing.T) {
	plain := formattest.Unpacked(t, kit.Fixture("pprof/bakery.pb.gz"))
	inside := kit.File{Name: "a", Data: plain}
	for _, data := range [][]byte{plain, gzipOf(t, plain), zstdOf(t, plain), zipOf(t, inside)} {
		decoded, err := charmap.CodePage850.NewDecoder().Bytes(data)
		kit.Must(t, err)
		refuses(t, openBytes(t, formattest.UTF16(string(decoded))), "PowerShell")
		refuses(t, openBytes(t, bytes.ToValidUTF8(data, []byte("\uFFFD"))), "PowerShell")
	}
	packed := gzipOf(t, slices.Concat(plain, noisyLines(200)))
	refuses(t, openBytes(t, bytes.ReplaceAll(packed, []byte("\n"), []byte("\r\n"))), "CRLF")
}
