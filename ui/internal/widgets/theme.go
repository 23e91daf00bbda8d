package widgets

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"flamebook/model/paint"
)

// Theme gives Fyne's own widgets the colours of the painted ones, and packs them closer.
// It is "light", "dark", or empty to follow the desktop.
type Theme string

func (t Theme) palette(desktop fyne.ThemeVariant) *paint.Palette {
	if t == "dark" || t != "light" && desktop == theme.VariantDark {
		return paint.Dark
	}
	return paint.Light
}

// Palette returns the colours in force.
func Palette() *paint.Palette {
	settings := fyne.CurrentApp().Settings()
	chosen, _ := settings.Theme().(Theme)
	return chosen.palette(settings.ThemeVariant())
}

// Color implements fyne.Theme.
func (t Theme) Color(name fyne.ThemeColorName, desktop fyne.ThemeVariant) color.Color {
	p, variant := t.palette(desktop), theme.VariantLight
	if p == paint.Dark {
		variant = theme.VariantDark
	}
	switch name {
	case theme.ColorNameBackground, theme.ColorNameHeaderBackground, theme.ColorNameMenuBackground, theme.ColorNameOverlayBackground:
		return p.Panel
	case theme.ColorNameInputBackground, theme.ColorNameForegroundOnPrimary:
		return p.Background
	case theme.ColorNameButton, theme.ColorNameDisabledButton:
		return paint.Mix(p.Panel, p.Line, 0.6)
	case theme.ColorNameInputBorder, theme.ColorNameSeparator:
		return p.Line
	case theme.ColorNameForeground:
		// For a menu's shortcuts, Fyne 2.7 takes the low byte of 0.95 times the alpha. That is 0x32
		// for an opaque colour, and 0xd0 for this one, which is opaque to the eye.
		r, g, b, _ := p.Text.RGBA()
		return color.RGBA64{R: uint16(r), G: uint16(g), B: uint16(b), A: 0xff98}
	case theme.ColorNamePlaceHolder:
		return paint.Mix(p.Faint, p.Background, 0.2)
	case theme.ColorNameDisabled:
		return paint.Mix(p.Faint, p.Panel, 0.35)
	case theme.ColorNamePrimary, theme.ColorNameHyperlink:
		return p.Accent
	case theme.ColorNameShadow: // also the dividers between panes
		if p == paint.Dark {
			return color.NRGBA{A: 0x70}
		}
		return color.NRGBA{A: 0x20}
	case theme.ColorNameWarning:
		return p.Warning
	}
	return theme.DefaultTheme().Color(name, variant)
}

// Size implements fyne.Theme.
func (Theme) Size(name fyne.ThemeSizeName) float32 {
	switch name {
	case theme.SizeNameText:
		return 12.5
	case theme.SizeNamePadding:
		return 3
	case theme.SizeNameInnerPadding:
		return 5
	case theme.SizeNameInlineIcon:
		return 16
	case theme.SizeNameInputRadius:
		return 4
	}
	return theme.DefaultTheme().Size(name)
}

// Font implements fyne.Theme.
func (Theme) Font(style fyne.TextStyle) fyne.Resource { return theme.DefaultTheme().Font(style) }

// Icon implements fyne.Theme.
func (Theme) Icon(name fyne.ThemeIconName) fyne.Resource { return theme.DefaultTheme().Icon(name) }
