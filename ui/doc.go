// Package ui is Flamebook's window. To start, call [Run] on the main goroutine with a
// [Launch] that names what to open. It needs cgo, and is left out by the build tag nogui.
//
// Inside, data goes round one loop:
//
//   - A pane draws a query.Screen. What the user does there, it passes on as a command.
//     Keys and menus do the same, from the table of actions.
//   - A command works on the workspace, mostly by committing a new view state to its document.
//   - The document (package document) has the next screen worked out in the background.
//   - The window hands that screen to the panes.
//
// Panes know neither the window nor the document, and the document does not know Fyne.
// All of it runs on Fyne's UI goroutine, except for the bodies of tasks.
package ui
