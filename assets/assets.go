// Package assets embeds the font, the icon and the demo collection.
package assets

import _ "embed" // for the directives below

// Noto Sans is under the licence in NotoSans-LICENSE.txt.
var (
	//go:embed NotoSans-Regular.ttf
	RegularFont []byte
	//go:embed NotoSans-Bold.ttf
	BoldFont []byte
)
