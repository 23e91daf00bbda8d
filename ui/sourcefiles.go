package ui

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"flamebook/model/query"
	"flamebook/model/view"
)

// The commands here say where source files are, and open them.

func sourceActions() []action {
	return []action{
		{title: "Add a Source Folder…", do: pickSourceFolder, always: true},
		{title: "Source Paths…", do: promptSourcePaths, always: true},
		{title: "Editor…", do: promptEditor(func(*workspace) {}), always: true},
	}
}

func setSourcePaths(ws *workspace, mappings []view.PathMapping, folders []string) {
	ws.changeSettings(func(s *view.Settings) { s.SourcePaths, s.SourceFolders = mappings, folders })
	ws.doc.SetSourcePaths(mappings, folders...)
}

func pickSourceFolder(ws *workspace) {
	ws.dialogs.pickFolder(func(folder string) {
		others := slices.DeleteFunc(slices.Clone(ws.settings.SourceFolders), func(other string) bool { return other == folder })
		setSourcePaths(ws, ws.settings.SourcePaths, append([]string{folder}, others...))
	})
}

const mappingSign = " => "

func promptSourcePaths(ws *workspace) {
	lines := widget.NewMultiLineEntry()
	lines.SetPlaceHolder("/home/me/project\n/build/src" + mappingSign + "/home/me/other")
	for _, folder := range ws.settings.SourceFolders {
		lines.Append(folder + "\n")
	}
	for _, mapping := range ws.settings.SourcePaths {
		lines.Append(mapping.From + mappingSign + mapping.To + "\n")
	}
	help := prose("On each line, name a folder to search, or say how a path in the profiles begins and where that is on this machine.")
	ws.dialogs.newForm("Source paths", "Save").show(container.NewVBox(help, lines), lines, func() error {
		mappings, folders, err := parseSourcePaths(lines.Text)
		if err == nil {
			setSourcePaths(ws, mappings, folders)
		}
		return err
	})
}

func parseSourcePaths(text string) (mappings []view.PathMapping, folders []string, err error) {
	for i, line := range strings.Split(text, "\n") {
		from, to, found := strings.Cut(line, strings.TrimSpace(mappingSign))
		from = strings.TrimSpace(from)
		if found {
			mappings = append(mappings, view.PathMapping{From: from, To: strings.TrimSpace(to)})
		} else if info, fault := os.Stat(from); fault == nil && info.IsDir() {
			folders = append(folders, from)
		} else if from != "" {
			err = errors.Join(err, fmt.Errorf("line %d has no%s, and is no folder", i+1, strings.TrimRight(mappingSign, " ")))
		}
	}
	return mappings, folders, err
}

// knownEditors have windows of their own. $EDITOR mostly needs a terminal, and the desktop's
// own opener might run a script that a profile names.
var knownEditors = []string{
	"code --goto {file}:{line}", "zed {file}:{line}", "subl {file}:{line}", "goland --line {line} {file}", "idea --line {line} {file}",
	"gvim +{line} {file}", "emacs +{line} {file}", "kate --line {line} {file}", "gedit +{line} {file}",
}

// promptEditor returns the command that asks for the editor, and then runs another.
func promptEditor(then command) command {
	return func(ws *workspace) {
		offered := ws.settings.Editor
		for _, editor := range knownEditors {
			if _, err := editorCommand(editor, "", 0); offered == "" && err == nil {
				offered = editor
			}
		}
		const help = "The command that opens a source file, with {file} and {line} in it. Put a part that has spaces in double quotes."
		ws.dialogs.prompt("Editor", help, offered, knownEditors[0], func(text string) error {
			_, err := editorCommand(text, "", 0)
			if err == nil {
				ws.changeSettings(func(s *view.Settings) { s.Editor = text })
				then(ws)
			}
			return err
		})
	}
}

// editorCommand fills in the words one by one, so that a file's name stays one argument and meets no shell.
func editorCommand(template, file string, line int64) (*exec.Cmd, error) {
	reader := csv.NewReader(strings.NewReader(template))
	reader.Comma, reader.LazyQuotes = ' ', true
	words, err := reader.Read()
	if err != nil || !strings.Contains(template, "{file}") {
		return nil, errors.New("the command needs {file} in it")
	}
	words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
	program, err := exec.LookPath(words[0])
	if err != nil {
		return nil, fmt.Errorf("there is no program %q", words[0])
	}
	// Windows runs a batch file, such as VS Code's code.cmd, through its shell all the same.
	isBatch := slices.Contains([]string{".bat", ".cmd"}, strings.ToLower(filepath.Ext(program)))
	if isBatch && strings.ContainsAny(file, `&|<>^%!"`) {
		return nil, fmt.Errorf("%s is a batch file, and would take part of the name %q for a command", filepath.Base(program), file)
	}
	fill := strings.NewReplacer("{file}", file, "{line}", strconv.FormatInt(line, 10))
	for i, word := range words {
		words[i] = fill.Replace(word)
	}
	return exec.Command(program, words[1:]...), nil
}

// openInEditor opens the source panel's line, or first that panel.
func openInEditor(ws *workspace) {
	source, isShown := ws.frontend.shownPanel().(*sourcePanel)
	switch {
	case !isShown:
		openPanel(view.SourcePanel)(ws)
	case source.line().Path == "":
		ws.doc.Say("This line is in no file on disk.", query.More)
	case ws.settings.Editor == "":
		promptEditor(openInEditor)(ws)
	default:
		if err := startEditor(ws.settings.Editor, source.line()); err != nil {
			ws.dialogs.tell("The editor did not start", err.Error(), "File > Source > Editor chooses another")
		}
	}
}

func startEditor(template string, line query.SourceLine) error {
	file, err := filepath.Abs(line.Path) // so that it cannot be taken for an option
	if err != nil {
		return err
	}
	editor, err := editorCommand(template, file, line.Number)
	if err != nil {
		return err
	}
	if err := editor.Start(); err != nil {
		return err
	}
	go func() { _ = editor.Wait() }() // how it ends is its own affair
	return nil
}
