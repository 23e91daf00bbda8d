// Package assets embeds the font, the icon and the demo collection.
//
// Each is the bytes of an ordinary file. To start with real profiles, pass [DemoName] and
// [Demo] to the OpenBytes method of an importers.Loader.
package assets

import _ "embed" // for the directives below

// Noto Sans is under the licence in NotoSans-LICENSE.txt.
var (
	//go:embed NotoSans-Regular.ttf
	RegularFont []byte
	//go:embed NotoSans-Bold.ttf
	BoldFont []byte
)

// Version is the program's, as in FyneApp.toml.
const Version = "1.1.0"

// DemoName is what the demo collection is called once it is open.
const DemoName = "demo"

// Demo is an archive of CPU, heap and goroutine profiles, which cmd/internal/demo records.
//
//go:embed demo.tar.gz
var Demo []byte

// Icon is a PNG file.
//
//go:embed icon.png
var Icon []byte
